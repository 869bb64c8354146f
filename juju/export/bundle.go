package export

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/juju/charm/v12"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// bundleReader fills in the description of a bundle's model.
type bundleReader struct {
	*model
	data *charm.BundleData
	// file is the bundle itself, beside which Juju looks for resources.
	file  *bundleFile
	notes *notes

	defaultBase string
	valueBytes  uint64
}

func readBundle(o options, left *notes) (*model, error) {
	paths := append([]string{o.bundle}, o.overlays...)
	data, files, err := mergeBundle(paths, left)
	if err != nil {
		return nil, err
	}
	r := &bundleReader{model: &model{name: o.models[0]}, data: data, file: files[0], notes: left}
	r.cloud, r.region, _ = strings.Cut(o.cloud, "/")
	err = r.read()
	if err == nil && o.imports() != noImports && len(r.declaredMachines()) > 0 {
		// A wrong guess would have the plan move units from one machine to another.
		err = errors.New("the bundle cannot be imported, since it places units on machines whose IDs in the model are not known; " +
			"export the live model instead, without -bundle")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", describeFiles(paths), err)
	}
	return r.model, nil
}

func (r *bundleReader) note(format string, args ...any) { r.notes.add(r.file.path, format, args...) }

func (r *bundleReader) kubernetes() bool {
	return r.data.Type == "kubernetes" || r.data.Series == "kubernetes"
}

func (r *bundleReader) read() (err error) {
	if r.defaultBase, err = baseOf(r.data.DefaultBase, r.data.Series, ""); err != nil {
		return err
	}
	var annotated, spaces []string
	for _, name := range slices.Sorted(maps.Keys(r.data.Applications)) {
		spec := r.data.Applications[name]
		app, err := r.readApplication(name, spec)
		if err != nil {
			return fmt.Errorf("application %q: %w", name, err)
		}
		r.applications = append(r.applications, app)
		spaces = slices.Concat(spaces, app.bindings.Spaces(), canon.ConstraintsSpaces(app.constraints))
		if len(spec.Annotations) > 0 {
			annotated = append(annotated, name)
		}
	}
	if len(annotated) > 0 {
		r.note(annotationsNote, strings.Join(annotated, ", "))
	}
	if spaces = slices.DeleteFunc(spaces, func(name string) bool { return name == client.AlphaSpace }); len(spaces) > 0 {
		r.note("a bundle does not define spaces; unless the cloud does, add a juju_space and its subnets for: %s", joinList(spaces...))
	}
	if r.kubernetes() && r.cloud == "" {
		r.note("the bundle is for Kubernetes; unless that is the controller's default cloud, name the cloud with -cloud")
	}
	if err := r.placeUnits(); err != nil {
		return err
	}
	return r.readRelations()
}

// baseOf returns the base that a bundle names in either way, or else the fallback.
func baseOf(base, series, fallback string) (string, error) {
	if series == "kubernetes" { // that stands for whichever base the charm has
		return canon.Base(base)
	}
	named, baseErr := canon.Base(base)
	ofSeries, err := canon.BaseOfSeries(series)
	if err = cmp.Or(baseErr, err); err == nil && named != "" && ofSeries != "" && named != ofSeries {
		err = fmt.Errorf("series %q is not base %q", series, base)
	}
	return cmp.Or(named, ofSeries, fallback), err
}

func (r *bundleReader) readApplication(name string, spec *charm.ApplicationSpec) (*application, error) {
	// Without num_units Juju deploys no unit. That suits a subordinate too, which only its charm could tell apart.
	app := &application{
		name: name, units: &spec.NumUnits, trust: spec.RequiresTrust, constraints: canon.ConstraintsBeyond(spec.Constraints, ""),
		options: map[string]string{}, bindings: canon.Bindings{}, stores: client.Stores{}, resources: map[string]resourceSource{},
	}
	for endpoint, space := range spec.EndpointBindings {
		if space != "" && (endpoint == "" || space != spec.EndpointBindings[""]) {
			app.bindings[endpoint] = space
		}
	}
	for store, text := range spec.Storage {
		if directive, _ := canon.ParseStorage(text); directive != (canon.StorageDirective{}) { // the verifier has parsed it
			app.stores[store] = directive
		}
	}
	for resource, source := range spec.Resources {
		if pinned := r.resourceOf(source); pinned != (resourceSource{}) {
			app.resources[resource] = pinned
		}
	}
	app.exposure = exposureOf(spec)
	if len(spec.Devices) > 0 {
		r.note("the devices of application %q are left out, since juju_application has no attribute for them", name)
	}
	if spec.Plan != "" {
		r.note(`the metering "plan" of application %q is left out, since juju_application has no attribute for it`, name)
	}
	return app, errors.Join(canon.ApplicationName(name), r.readCharm(app, spec), r.readOptions(app, spec), r.readOffers(name, spec))
}

func (r *bundleReader) readCharm(app *application, spec *charm.ApplicationSpec) (err error) {
	series := spec.Series
	if filepath.IsAbs(spec.Charm) { // the merger has made every path so
		app.charm.path = spec.Charm
		if info, err := os.Stat(spec.Charm); err == nil && info.IsDir() {
			app.charm.path += ".charm"
			r.note("the charm of application %q is a folder; pack it as %s", app.name, app.charm.path)
		}
	} else {
		url, err := charm.ParseURL(spec.Charm)
		if err != nil {
			return err
		}
		app.charm.name, app.charm.uploaded, series = url.Name, url.Schema == "local", cmp.Or(series, url.Series)
		app.constraints = canon.ConstraintsWithArch(app.constraints, url.Architecture)
	}
	if app.charm.path == "" && !app.charm.uploaded {
		if app.charm.channel, err = canon.Channel(spec.Channel); err != nil {
			return err
		}
		app.charm.revision = spec.Revision
	}
	app.charm.base, err = baseOf(spec.Base, series, r.defaultBase)
	return err
}

func (r *bundleReader) readOptions(app *application, spec *charm.ApplicationSpec) error {
	for _, key := range slices.Sorted(maps.Keys(spec.Options)) {
		switch value := spec.Options[key].(type) {
		case nil: // Juju leaves the option at its default
			continue
		case float64:
			if math.IsInf(value, 0) || math.IsNaN(value) {
				return fmt.Errorf("option %q is not a finite number", key)
			}
		case string, bool, int, int64, uint64:
		default:
			return fmt.Errorf("option %q is not text, a number or a boolean; put it in quotes, or after \"|\"", key)
		}
		app.options[key] = canon.FormatValue(spec.Options[key])
		if err := r.checkValue(app.options[key]); err != nil {
			return fmt.Errorf("option %q: %w", key, err)
		}
	}
	if trust, named := app.options["trust"]; named { // Juju takes it as an option too
		delete(app.options, "trust")
		trusted, err := strconv.ParseBool(trust)
		if err != nil {
			return errors.New(`option "trust" is not a boolean`)
		}
		app.trust = app.trust || trusted
	}
	return nil
}

func (r *bundleReader) checkValue(text string) error {
	r.valueBytes += uint64(len(text))
	if err := totalLimit.Check(r.valueBytes); err != nil {
		return fmt.Errorf("the bundle with all its values: %w", err)
	}
	if !utf8.ValidString(text) {
		return errors.New("the value is not UTF-8 text, which a Terraform string must be")
	}
	return nil
}

// resourceOf takes text for a file if it is spelled as a path or if there is such a file, and otherwise for an image.
func (r *bundleReader) resourceOf(source any) resourceSource {
	text := fmt.Sprint(source)
	if revision, isRevision := client.ResourceRevision(text); isRevision && revision < 0 || text == "" {
		return resourceSource{} // it follows the charm
	} else if isRevision {
		return resourceSource{pin: text}
	}
	path := r.file.resolve(text)
	if info, err := os.Stat(path); filepath.IsAbs(text) || strings.HasPrefix(text, ".") || err == nil && !info.IsDir() {
		return resourceSource{path: path}
	}
	return resourceSource{pin: text}
}

func exposureOf(spec *charm.ApplicationSpec) (rules []canon.Exposure) {
	if spec.Expose {
		return []canon.Exposure{{}}
	}
	for _, endpoint := range slices.Sorted(maps.Keys(spec.ExposedEndpoints)) {
		sources := spec.ExposedEndpoints[endpoint]
		rules = canon.AddExposure(rules, canon.Exposure{
			Endpoints: endpoint, Spaces: joinList(sources.ExposeToSpaces...), CIDRs: joinList(sources.ExposeToCIDRs...),
		})
	}
	return rules
}

func (r *bundleReader) readOffers(application string, spec *charm.ApplicationSpec) error {
	for _, name := range slices.Sorted(maps.Keys(spec.Offers)) {
		offered := spec.Offers[name]
		if len(offered.Endpoints) == 0 {
			return fmt.Errorf("offer %q has no endpoints", name)
		}
		if slices.ContainsFunc(r.offers, func(o offer) bool { return o.name == name }) {
			return fmt.Errorf("another application has an offer %q too", name)
		}
		access := client.Grants{}
		for _, user := range slices.Sorted(maps.Keys(offered.ACL)) {
			level := offered.ACL[user]
			if err := canon.UserName(user); err != nil {
				return fmt.Errorf("offer %q: %w", name, err)
			}
			if access.Of(user) != "" {
				return fmt.Errorf("offer %q: user %s is named twice, in different spellings", name, user)
			}
			if !slices.Contains(client.OfferLevels, level) {
				return fmt.Errorf("offer %q: the access of %s is %q, and must be one of %s",
					name, user, level, strings.Join(client.OfferLevels, ", "))
			}
			if user != "everyone@external" || level != "read" { // Juju grants that by itself
				access[user] = level
			}
		}
		r.offers = append(r.offers, offer{name: name, application: application, endpoints: offered.Endpoints, access: access})
	}
	return nil
}

func (r *bundleReader) readRelations() error {
	urls := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(r.data.Saas)) {
		urls[alias] = cmp.Or(r.data.Saas[alias], &charm.SaasSpec{}).URL
		url, err := canon.ParseOfferURL(urls[alias])
		if err != nil {
			return fmt.Errorf("saas %q: %w", alias, err)
		}
		if url.Controller != "" {
			r.note("if %q is another controller, saas %q needs an entry for it in the provider's offering_controllers",
				url.Controller, alias)
		}
	}
	unused := maps.Clone(urls)
	for _, relation := range r.data.Relations {
		var sides integration
		for i, end := range relation {
			name, endpoint, _ := strings.Cut(end, ":")
			sides[i] = side{client.Endpoint{Application: name, Name: endpoint}, urls[name]}
			delete(unused, name)
		}
		if sides[0].offerURL != "" && sides[1].offerURL != "" {
			return fmt.Errorf("relation %q joins two offers; one side must be an application", relation)
		}
		r.integrations = append(r.integrations, sides)
	}
	r.integrations = withoutRepeats(r.integrations)
	for _, alias := range slices.Sorted(maps.Keys(unused)) {
		r.note(unusedOfferNote, unused[alias], alias)
	}
	return nil
}

// withoutRepeats drops a relation that leaves an endpoint to Juju if another names both, since Juju could infer only that one.
// It infers juju-info only if nothing else fits, so a relation on that endpoint may be a second one.
func withoutRepeats(integrations []integration) []integration {
	repeats := map[integration]bool{}
	for _, named := range integrations {
		a, b := named[0], named[1]
		if a.Name == "" || b.Name == "" || a.Name == "juju-info" || b.Name == "juju-info" {
			continue
		}
		anyOfA, anyOfB := a, b
		anyOfA.Name, anyOfB.Name = "", ""
		for _, sides := range []integration{{anyOfA, b}, {a, anyOfB}, {anyOfA, anyOfB}} {
			repeats[sides], repeats[integration{sides[1], sides[0]}] = true, true
		}
	}
	return slices.DeleteFunc(integrations, func(sides integration) bool { return repeats[sides] })
}
