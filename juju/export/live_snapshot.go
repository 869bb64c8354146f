package export

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// describe takes the applications, machines and integrations from a snapshot.
func (r *modelReader) describe(snapshot *client.Snapshot) {
	deployments := map[string]client.Deployment{}
	var annotated []string
	for _, d := range snapshot.Deployments {
		deployments[d.Name] = d
		r.applications = append(r.applications, r.describeApplication(d))
		if len(d.Annotations) > 0 {
			annotated = append(annotated, d.Name)
		}
	}
	r.describeMachines(snapshot, deployments)
	r.describeIntegrations(snapshot, deployments)
	if len(annotated) > 0 {
		r.note(annotationsNote, strings.Join(annotated, ", "))
	}
	if leaving := snapshot.Leaving(); len(leaving) > 0 {
		r.note("these are being removed, and are left out: %s", strings.Join(leaving, ", "))
	}
	if len(snapshot.ExtraStorage) > 0 {
		r.note("storage that is detached, or was added to a unit by hand, is left out: %s",
			strings.Join(snapshot.ExtraStorage, ", "))
	}
}

const annotationsNote = "the annotations of these applications are left out, since juju_application has no attribute for them: %s"

func (r *modelReader) describeApplication(d client.Deployment) *application {
	app := &application{
		name: d.Name, trust: d.Trust, stores: d.Stores,
		charm:   charmSource{name: d.Charm.Name, base: d.Charm.Base, uploaded: d.Local},
		options: map[string]string{}, bindings: canon.Bindings{}, resources: map[string]resourceSource{},
	}
	if !d.Local {
		app.charm.channel, app.charm.revision = d.Charm.Channel, &d.Charm.Revision
		if d.Charm.Channel != "" && canon.ChannelTrack(d.Charm.Channel) == "" { // Juju reports "latest" either way
			app.charm.channel = "latest/" + d.Charm.Channel
		}
	}
	if d.FromCharmStore() {
		r.note("application %q has a charm from the old Charm Store; "+
			"if Terraform creates the application, it gets Charmhub's charm of that name", d.Name)
	}
	if !d.Subordinate {
		// Juju adds the model's architecture to every application's constraints.
		arch := cmp.Or(canon.ConstraintsArch(r.constraints), "amd64")
		app.units, app.constraints = &d.Scale, canon.ConstraintsBeyond(d.Constraints, "arch="+arch)
	}
	for key, option := range d.Config {
		if option.Chosen {
			app.options[key] = option.Value
		}
	}
	fallback := d.Bindings.Effective("", r.defaultSpace)
	for endpoint, space := range d.Bindings {
		if space != "" && space != fallback {
			app.bindings[endpoint] = space
		}
	}
	if fallback != cmp.Or(r.defaultSpace, client.AlphaSpace) {
		app.bindings[""] = fallback
	}
	for _, rule := range d.Exposure {
		app.exposure = append(app.exposure, canon.Exposure{Endpoints: rule.Endpoints, Spaces: rule.Spaces, CIDRs: joinList(rule.CIDRs)})
	}
	for _, name := range slices.Sorted(maps.Keys(d.Resources)) {
		switch resource := d.Resources[name]; {
		case !resource.Uploaded && resource.Revision >= 0:
			app.resources[name] = resourceSource{pin: strconv.Itoa(resource.Revision)}
		case resource.Uploaded && resource.Hash != "":
			app.resources[name] = resourceSource{uploaded: true}
		}
	}
	return app
}

func (r *modelReader) describeMachines(snapshot *client.Snapshot, deployments map[string]client.Deployment) {
	byID := map[string]*machine{}
	for _, live := range snapshot.Machines() {
		m := &machine{
			id: live.ID, base: live.Base, constraints: canon.ConstraintsBeyond(live.Constraints, r.constraints),
			annotations: snapshot.MachineAnnotations[live.ID], sshHost: live.ManualHost(),
		}
		for _, unit := range live.Units {
			if _, stays := deployments[unit.Application()]; stays && !unit.Dying {
				m.applications = append(m.applications, unit.Application())
			}
		}
		disks := snapshot.Disks[live.ID]
		if kinds := slices.Compact(slices.Clone(disks)); len(kinds) == 1 && kinds[0].SizeMiB > 0 {
			m.disks, m.disks.Count = kinds[0], uint64(len(disks))
		} else if len(disks) > 0 {
			r.note("the disks of machine %s differ from each other or are not ready, so they are left out", live.ID)
		}
		if len(m.applications) == 1 && len(m.annotations) == 0 && len(disks) == 0 && m.sshHost == "" {
			m.incidental = r.followsFrom(deployments[m.applications[0]], live)
		}
		var host string
		if host, m.kind = live.Host(); host == "" {
			r.machines, byID[live.ID] = append(r.machines, m), m
		} else if byID[host] != nil { // a container goes with a host that is being removed
			byID[host].containers, byID[live.ID] = append(byID[host].containers, m), m
		}
	}
}

// followsFrom reports whether a machine is as Juju makes one for a unit of the application. Juju does not record who asked for
// a machine. It may add the spaces of the application's bindings to the constraints.
func (r *modelReader) followsFrom(d client.Deployment, m client.Machine) bool {
	bound := append(d.Bindings.Spaces(), client.AlphaSpace)
	sameWithSpaces := canon.MachineConstraintsSatisfied(
		canon.ConstraintsWithSpaces(d.Constraints, bound), canon.ConstraintsWithSpaces(m.Constraints, bound), r.constraints)
	return canon.BaseEqual(d.Charm.Base, m.Base) &&
		(sameWithSpaces || canon.MachineConstraintsSatisfied(d.Constraints, m.Constraints, r.constraints))
}

func (r *modelReader) describeIntegrations(snapshot *client.Snapshot, deployments map[string]client.Deployment) {
	unused := snapshot.ConsumedOffers()
	for _, live := range snapshot.Integrations() {
		sides := integration{
			{live.Provider, live.Offers[live.Provider.Application]},
			{live.Requirer, live.Offers[live.Requirer.Application]},
		}
		leaves := func(s side) bool { return s.offerURL == "" && deployments[s.Application].Application == nil }
		if !slices.ContainsFunc(sides[:], leaves) {
			r.integrations = append(r.integrations, sides)
			delete(unused, sides[0].Application)
			delete(unused, sides[1].Application)
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(unused)) {
		r.note(unusedOfferNote, unused[alias], alias)
	}
}

const unusedOfferNote = "offer %s is consumed as %q but has no working integration, so it is left out: only a juju_integration consumes an offer"
