package export

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"golang.org/x/text/unicode/norm"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// writer turns the description of the models into a configuration.
type writer struct {
	*configuration
	// dir is the absolute path of the folder that the files go to.
	dir   string
	notes *notes
	// identifiers gives the attribute that stands for each model's UUID and each secret's ID and URI.
	identifiers map[string]string
	// offers is keyed by URL.
	offers map[string]address
}

// modelWriter writes one model. Its maps are keyed by the names that Juju has for the objects.
type modelWriter struct {
	*writer
	model *model
	self  address
	// prefix starts the name of each resource if there are several models.
	prefix string

	applications, spaces, pools map[string]address
	subnets                     map[string][]address // by space
	machines                    map[string][]address // by application, with an entry for each unit
}

// write gives the same files for the same models, whatever their UUIDs, machine numbers and order.
func write(models []*model, dir string, left *notes) *configuration {
	w := &writer{
		configuration: newConfiguration(), dir: dir, notes: left, identifiers: map[string]string{}, offers: map[string]address{},
	}
	slices.SortFunc(models, func(a, b *model) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.owner, b.owner)) })
	writers := make([]*modelWriter, len(models))
	for i, m := range models {
		writers[i] = &modelWriter{
			writer: w, model: m, self: w.newAddress("juju_model", m.name),
			applications: map[string]address{}, spaces: map[string]address{}, pools: map[string]address{},
			subnets: map[string][]address{}, machines: map[string][]address{},
		}
		if len(models) > 1 {
			writers[i].prefix = writers[i].self.name
		}
		for _, app := range m.applications {
			writers[i].applications[app.name] = writers[i].address("juju_application", app.name)
		}
	}
	// Each step refers only to applications and to what the earlier steps have written, in any of the models.
	for _, step := range []func(*modelWriter){
		(*modelWriter).writeModel, (*modelWriter).writeSpaces, (*modelWriter).writePools, (*modelWriter).writeMachines,
		(*modelWriter).writeSecrets, (*modelWriter).writeApplications, (*modelWriter).writeSecretGrants,
		(*modelWriter).writeOffers, (*modelWriter).writeIntegrations, (*modelWriter).writeAccess,
	} {
		for _, m := range writers {
			step(m)
		}
	}
	return w.configuration
}

func (w *modelWriter) address(kind string, words ...string) address {
	return w.newAddress(kind, append([]string{w.prefix}, words...)...)
}

// inModel starts a resource that belongs to the model.
func (w *modelWriter) inModel(file string, at address, importID string) *body {
	resource := w.resource(file, at, importID)
	resource.set("model_uuid", w.self.attribute("uuid"))
	return resource
}

func (w *modelWriter) importID(parts ...string) string {
	return w.model.ref() + ":" + strings.Join(parts, ":")
}

// nameOf refers to an object's name if the configuration has the object, and otherwise spells it.
func nameOf(known map[string]address, name string) part {
	if at, found := known[name]; found {
		return part{ref: at.attribute("name")}
	}
	return part{text: name}
}

// textMap writes a map of users' text.
func (w *modelWriter) textMap(at address, entries map[string]string, spell func(string) expression) expression {
	return object(entries, func(key, text string) expression {
		if !norm.NFC.IsNormalString(text) {
			w.notes.add(at.String(), "Terraform normalises strings to Unicode NFC, so the bytes of %q change if it sets that key", key)
		}
		return spell(text)
	})
}

var identifier = regexp.MustCompile(`\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(secret:)?[0-9a-v]{20})\b`)

// withReferences is mapValue, with a reference in place of each UUID or secret that the configuration has.
func (w *writer) withReferences(text string) expression {
	var parts []part
	done := 0
	for _, at := range identifier.FindAllStringIndex(text, -1) {
		if attribute, known := w.identifiers[text[at[0]:at[1]]]; known {
			parts, done = append(parts, part{text: text[done:at[0]]}, part{ref: reference(attribute)}), at[1]
		}
	}
	if len(parts) == 0 {
		return mapValue(text)
	}
	return template(append(parts, part{text: text[done:]})...)
}

// filePath lets the configuration and the file move together.
func (w *writer) filePath(path string) expression {
	relative, err := filepath.Rel(withoutLinks(w.dir), filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path)))
	if err != nil { // another drive
		return quoted(filepath.ToSlash(path))
	}
	return template(part{ref: reference("path", "module")}, part{text: "/" + filepath.ToSlash(relative)})
}

// withoutLinks returns where a folder really is, or will be once it is made. ".." leads up from there, and not from a link to it.
func withoutLinks(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	if parent := filepath.Dir(dir); parent != dir {
		return filepath.Join(withoutLinks(parent), filepath.Base(dir))
	}
	return dir
}

// ignoreChanges keeps a value that Juju does not reveal as it is, whatever its variable holds.
func ignoreChanges(resource *body, attributes ...expression) {
	if len(attributes) > 0 {
		lifecycle := resource.block("lifecycle")
		lifecycle.comment("These are used only to create the object. To change one, take it out of this list.")
		lifecycle.set("ignore_changes", list(attributes))
	}
}

// subnetsOf lists what makes spaces usable: their subnets, or the space itself if it has none. It
// adds the spaces that the model's own settings name, since the model cannot refer to what is in it.
func (w *modelWriter) subnetsOf(spaces []string) (addresses []string) {
	ofModel := append(canon.ConstraintsSpaces(w.model.constraints), w.model.config["default-space"])
	for _, space := range slices.Concat(spaces, ofModel) {
		for _, subnet := range w.subnets[space] {
			addresses = append(addresses, subnet.String())
		}
		if at, own := w.spaces[space]; own && len(w.subnets[space]) == 0 {
			addresses = append(addresses, at.String())
		}
	}
	return addresses
}

func dependOn(resource *body, addresses []string) {
	if len(addresses) > 0 {
		resource.wantsGap = true
		resource.set("depends_on", listOf(slices.Compact(slices.Sorted(slices.Values(addresses))), hclwrite.TokensForIdentifier))
	}
}

func (w *modelWriter) writeModel() {
	m := w.model
	w.identifiers[m.uuid] = w.self.String() + ".uuid"
	resource := w.resource(modelsFile, w.self, m.ref())
	resource.setText("name", m.name)
	resource.setText("credential", m.credential)
	resource.setText("constraints", m.constraints)
	resource.setText("secret_backend", m.secretBackend)
	if m.cloud != "" {
		cloud := resource.block("cloud")
		cloud.setText("name", m.cloud)
		cloud.setText("region", m.region)
	}
	resource.set("config", w.textMap(w.self, m.config, mapValue))
	resource.set("annotations", w.textMap(w.self, m.annotations, mapValue))
}

func (w *modelWriter) writeSpaces() {
	for _, space := range w.model.spaces {
		at := w.address("juju_space", space.Name)
		w.spaces[space.Name] = at
		w.inModel(networkFile, at, w.importID(space.Name)).setText("name", space.Name)
		for _, cidr := range space.CIDRs {
			subnet := w.address("juju_subnet", space.Name, cidr)
			w.subnets[space.Name] = append(w.subnets[space.Name], subnet)
			resource := w.inModel(networkFile, subnet, w.importID(cidr))
			resource.setText("cidr", cidr)
			resource.set("space_name", at.attribute("name"))
		}
	}
}

func (w *modelWriter) writePools() {
	for _, pool := range w.model.pools {
		at := w.address("juju_storage_pool", pool.Name)
		w.pools[pool.Name] = at
		resource := w.inModel(storageFile, at, w.importID(pool.Name))
		resource.setText("name", pool.Name)
		resource.setText("storage_provider", pool.Provider)
		resource.set("attributes", w.textMap(at, pool.Attributes, mapValue))
	}
}

// directive leaves out a count of one beside another field, which implies it.
func (w *modelWriter) directive(d canon.StorageDirective) expression {
	if d.Count == 1 && (d.Pool != "" || d.SizeMiB != 0) {
		d.Count = 0
	}
	if pool, own := w.pools[d.Pool]; own {
		return template(part{ref: pool.attribute("name")}, part{text: strings.TrimPrefix(d.String(), d.Pool)})
	}
	return quoted(d.String())
}

func (w *modelWriter) writeSecrets() {
	// A secret's ID does not outlive it, so those without a name go by what else is known of them.
	slices.SortStableFunc(w.model.secrets, func(a, b client.Secret) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Info, b.Info), slices.Compare(a.Applications, b.Applications))
	})
	for _, secret := range w.model.secrets {
		at := w.address("juju_secret", cmp.Or(secret.Name, "unnamed"))
		w.identifiers[secret.ID], w.identifiers[canon.SecretURI(secret.ID)] = at.String()+".secret_id", at.String()+".secret_uri"
		resource := w.inModel(secretsFile, at, w.importID(cmp.Or(secret.Name, secret.ID)))
		resource.setText("name", secret.Name)
		resource.setText("info", secret.Info)
		value := w.variable([]string{"secret", at.name}, "The content of "+at.String()+". Only creating it needs this.",
			hclwrite.TokensForFunctionCall("map", reference("string")), reference("null"))
		resource.set("value", value)
		ignoreChanges(resource, reference("value"))
		w.notes.add(at.String(), "its value is not written; to create the secret anew, set %s", value.Bytes())
	}
}

func (w *modelWriter) writeSecretGrants() {
	for _, secret := range w.model.secrets {
		if len(secret.Applications) == 0 {
			continue
		}
		at := w.address("juju_access_secret", cmp.Or(secret.Name, "unnamed"))
		resource := w.inModel(secretsFile, at, w.importID(cmp.Or(secret.Name, secret.ID)))
		resource.set("secret_id", reference(w.identifiers[secret.ID]))
		resource.set("applications", listOf(secret.Applications, func(name string) expression {
			return template(nameOf(w.applications, name))
		}))
	}
}

func (w *modelWriter) writeOffers() {
	for _, o := range w.model.offers {
		at, url := w.address("juju_offer", o.name), canon.OfferURL{Owner: w.model.owner, Model: w.model.name, Name: o.name}.String()
		w.offers[url] = at
		resource := w.inModel(offersFile, at, url)
		if o.name != o.application {
			resource.setText("name", o.name)
		}
		resource.set("application_name", template(nameOf(w.applications, o.application)))
		resource.set("endpoints", listOf(slices.Sorted(slices.Values(o.endpoints)), quoted))
		if len(o.access) == 0 {
			continue
		}
		access := w.resource(accessFile, w.address("juju_access_offer", o.name), url)
		access.set("offer_url", at.attribute("url"))
		for _, level := range client.OfferLevels {
			access.set(level, listOf(o.access.At(level), quoted))
		}
	}
}

func (w *modelWriter) writeIntegrations() {
	integrations, between := w.model.integrations, map[[2]string]int{}
	for i, sides := range integrations {
		if sides[0].offerURL != "" || sides[1].offerURL == "" && sides[0].Application > sides[1].Application {
			integrations[i] = integration{sides[1], sides[0]}
		}
		between[integrations[i].applications()]++
	}
	slices.SortFunc(integrations, func(a, b integration) int {
		return cmp.Or(cmp.Compare(a[0].Application, b[0].Application), cmp.Compare(a[1].Application, b[1].Application),
			cmp.Compare(a[0].Name, b[0].Name), cmp.Compare(a[1].Name, b[1].Name))
	})
	for _, sides := range integrations {
		words := []string{sides[0].Application, sides[1].Application}
		if between[sides.applications()] > 1 {
			words = append(words, slices.Compact([]string{sides[0].Name, sides[1].Name})...)
		}
		id := client.Relation{Provider: sides[0].Endpoint, Requirer: sides[1].Endpoint}.ID()
		resource := w.inModel(integrationsFile, w.address("juju_integration", words...), w.importID(id))
		for _, s := range sides {
			w.writeSide(resource.block("application"), s)
		}
	}
}

func (i integration) applications() [2]string { return [2]string{i[0].Application, i[1].Application} }

func (w *modelWriter) writeSide(block *body, s side) {
	if url, _ := canon.ParseOfferURL(s.offerURL); url.Name != s.Application { // an application has no URL, and so always a name
		block.set("name", template(nameOf(w.applications, s.Application)))
	}
	if at, exported := w.offers[s.offerURL]; exported {
		block.set("offer_url", at.attribute("url"))
	} else {
		block.setText("offer_url", s.offerURL)
	}
	block.setText("endpoint", s.Name)
}

func (w *modelWriter) writeAccess() {
	users := client.Grants{}
	for _, o := range w.model.offers {
		maps.Copy(users, o.access)
	}
	maps.Copy(users, w.model.access)
	local := slices.DeleteFunc(slices.Sorted(maps.Keys(users)), func(user string) bool { return strings.Contains(user, "@") })
	if len(local) > 0 {
		w.notes.add(w.self.String(), "users are not exported, so the controller must already have %s", strings.Join(local, ", "))
	}
	for _, level := range client.ModelLevels {
		if users := w.model.access.At(level); len(users) > 0 {
			resource := w.inModel(accessFile, w.address("juju_access_model", level), w.importID(level, strings.Join(users, ",")))
			resource.setText("access", level)
			resource.set("users", listOf(users, quoted))
		}
	}
	slices.SortStableFunc(w.model.sshKeys, func(a, b client.SSHKey) int {
		return cmp.Compare(canon.SSHKeyComment(a.Line), canon.SSHKeyComment(b.Line))
	})
	for _, key := range w.model.sshKeys {
		at := w.address("juju_ssh_key", cmp.Or(canon.SSHKeyComment(key.Line), "unnamed"))
		w.inModel(accessFile, at, "sshkey:"+w.importID(key.Fingerprint)).setText("payload", key.Line)
	}
}
