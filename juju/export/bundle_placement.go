package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/charm/v12"

	"terraform-provider-juju/juju/canon"
)

// unitLimit keeps a mistyped num_units from exhausting memory, since each unit is placed by itself.
const unitLimit = 100_000

// placer works out a machine for each unit, as Juju does when it deploys a bundle to an empty model.
type placer struct {
	*bundleReader
	byName   map[string]*application
	declared map[string]*machine
	// units has the machine of each unit. An application that is being placed has a nil entry.
	units map[string][]*machine
	hosts map[*machine]*machine
}

func (r *bundleReader) placeUnits() error {
	p := &placer{
		bundleReader: r, byName: map[string]*application{}, declared: map[string]*machine{},
		units: map[string][]*machine{}, hosts: map[*machine]*machine{},
	}
	total := 0
	for _, app := range r.applications {
		p.byName[app.name] = app
		if total += min(*app.units, unitLimit+1); total > unitLimit {
			return fmt.Errorf("the bundle has more units than the limit of %d", unitLimit)
		}
		if r.kubernetes() && len(r.data.Applications[app.name].To) > 0 {
			r.note("the placement of application %q is left out; on Kubernetes, `tags` in its constraints choose nodes", app.name)
		}
	}
	if r.kubernetes() {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(r.data.Machines)) {
		if err := p.declare(id, cmp.Or(r.data.Machines[id], &charm.MachineSpec{})); err != nil {
			return fmt.Errorf("machine %q: %w", id, err)
		}
	}
	for _, app := range r.applications {
		if err := p.place(app); err != nil {
			return err
		}
	}
	return nil
}

func (p *placer) declare(id string, spec *charm.MachineSpec) error {
	base, err := baseOf(spec.Base, spec.Series, p.defaultBase)
	for _, value := range spec.Annotations {
		err = cmp.Or(err, p.checkValue(value))
	}
	p.declared[id] = &machine{base: base, constraints: canon.ConstraintsBeyond(spec.Constraints, ""), annotations: spec.Annotations}
	p.machines = append(p.machines, p.declared[id])
	return err
}

func (p *placer) place(app *application) error {
	if placed, begun := p.units[app.name]; begun && placed == nil {
		return fmt.Errorf("the placement of application %q leads back to itself", app.name)
	} else if begun {
		return nil
	}
	p.units[app.name] = nil
	to, placed := p.data.Applications[app.name].To, []*machine{}
	// A directive that names only an application stands for the next of its units.
	next := map[string]int{}
	for i := range *app.units {
		where := directiveFor(to, i)
		target := p.declared[where.Machine]
		if where.Application != "" {
			if err := p.place(p.byName[where.Application]); err != nil {
				return err
			}
			unit := where.Unit
			if unit < 0 {
				unit = next[where.Application]
				next[where.Application]++
			}
			if others := p.units[where.Application]; unit < len(others) {
				target = others[unit]
			} else {
				where.ContainerType = ""
			}
		}
		if target == nil {
			target = &machine{base: app.charm.base, constraints: app.constraints, incidental: true}
			p.machines = append(p.machines, target)
		}
		if where.ContainerType != "" {
			var err error
			if target, err = p.addContainer(cmp.Or(p.hosts[target], target), where.ContainerType, app); err != nil {
				return err
			}
		}
		target.base = cmp.Or(target.base, app.charm.base)
		target.applications, placed = append(target.applications, app.name), append(placed, target)
	}
	p.units[app.name] = placed
	return nil
}

// directiveFor returns where a unit goes. Juju repeats the last directive only if that means another machine each time.
func directiveFor(to []string, unit int) charm.UnitPlacement {
	if len(to) > 0 {
		where, _ := charm.ParsePlacement(to[min(unit, len(to)-1)]) // the verifier has parsed it
		if unit < len(to) || where.Machine == "new" || where.Application != "" && where.Unit < 0 {
			return *where
		}
	}
	return charm.UnitPlacement{Machine: "new"}
}

// addContainer asks for the spaces that the application is bound to, since a container gets a network interface only in those.
func (p *placer) addContainer(host *machine, kind string, app *application) (*machine, error) {
	if kind == "lxc" { // Juju takes the old name too
		kind = "lxd"
	}
	if kind != "lxd" && kind != "kvm" {
		return nil, fmt.Errorf("application %q: %q is not a kind of container; Juju has lxd and kvm", app.name, kind)
	}
	container := &machine{kind: kind, constraints: canon.ConstraintsWithSpaces(app.constraints, app.bindings.Spaces())}
	host.containers, p.hosts[container] = append(host.containers, container), host
	return container, nil
}
