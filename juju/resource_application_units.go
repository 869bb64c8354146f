package juju

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func unitAttributes() attributes {
	return attributes{
		"units": number("The number of units. The default is one for each of `machines` or `placement`, or else 1. "+
			"Subordinates and daemons are never scaled.", optional, computed, notNegative),
		"machines": textSet("The IDs of the machines that get a unit each.", optional, computed, checkedBy(canon.MachineID)),
		"placement": text("The older way to write `machines`: a directive for each unit, separated by commas, such as `0,lxd:1,zone=a`.",
			optional, computed, parsedBy(canon.Placement)),
		"units_to_remove": textSet("The units that go first when `units` is lowered on machines, such as `db/2`. "+
			"After them the newest go, and the leader last.", optional, checkedBy(canon.UnitName)),
	}
}

func validateUnits(config shim.Value) error {
	units, machines := config.At("units"), config.At("machines")
	if units.Known() && !units.Null() && machines.Known() && !machines.Blank() && units.Int() < len(machines.Strings()) {
		return at("units", fmt.Errorf("%d units cannot be on %d machines; leave units out to get one on each", units.Int(), len(machines.Strings())))
	}
	return nil
}

// layoutOf reads a config or a plan. An unknown value counts as unset.
func layoutOf(object shim.Value) client.Layout {
	layout := client.Layout{Placement: object.At("machines").Strings(), Expendable: object.At("units_to_remove").Strings()}
	if len(layout.Placement) == 0 {
		layout.Placement, _ = canon.Placement(object.At("placement").String()) // validated
	}
	layout.Count = max(len(layout.Placement), 1)
	if units := object.At("units"); units.Known() && !units.Null() {
		layout.Count = units.Int()
	}
	return layout
}

// layoutToApply drops directives that the user did not write. With ignore_changes, Terraform plans
// the stored placement or machines, which say where the units are and not which of them should stay.
func layoutToApply(op *operation) client.Layout {
	layout, written := layoutOf(op.State), "machines"
	if op.Config.At(written).Blank() {
		written = "placement"
	}
	layout.Placement = nil
	if op.State.At(written).Same(op.Config.At(written)) {
		layout.Placement = layoutOf(op.Config).Placement
	}
	return layout
}

var layoutPaths = []string{"units", "machines", "placement"}

func planUnits(ctx context.Context, op *operation, live lazyApplication) {
	known := !slices.ContainsFunc(layoutPaths, func(path string) bool { return !op.Config.At(path).Known() })
	if !op.Prior.Null() && (isSubordinate(op.Prior) || known && (storedUnitsFit(op) || isDaemon(ctx, op, live))) {
		op.Keep(layoutPaths...)
		return
	}
	switch {
	case known:
		op.Set("units", layoutOf(op.Config).Count)
	case op.Config.At("units").Null():
		op.Set("units", shim.Unknown)
	}
	for _, path := range []string{"machines", "placement"} {
		// A known value could yet give way to the stored one, once the rest is known.
		if op.Config.At(path).Blank() || !known && !op.Prior.Null() && op.Changes(path) {
			op.SetExactly(path, shim.Unknown)
		}
		if op.Config.At(path).Blank() && op.Prior.At("model_type").String() == "caas" {
			op.Keep(path)
		}
	}
}

// checkMachinesSurvive refuses a replacement onto a machine that Juju would remove along with the old units.
func checkMachinesSurvive(ctx context.Context, op *operation) error {
	if !op.replacing {
		return nil
	}
	stays := func(unit client.Unit) bool {
		return !op.run.notes.has(fact{applicationReplaced, op.model.UUID, unit.Application()})
	}
	for _, id := range layoutOf(op.Config).Placement {
		if canon.MachineID(id) != nil {
			continue
		}
		machine, err := op.model.Machine(ctx, id)
		if err != nil {
			return err
		}
		if len(machine.Units) > 0 && len(machine.Containers) == 0 && !slices.ContainsFunc(machine.Units, stays) {
			return fmt.Errorf("the plan replaces it, and Juju removes machine %s along with its last unit, so the new one could not be deployed there. "+
				"Replace the juju_machine too, with -replace or `terraform taint`, or name another machine", id)
		}
	}
	return nil
}

// gainsUnits reports whether a planned update may add units, if only in place of others.
func gainsUnits(op *operation) bool {
	units := op.State.At("units")
	return op.Changes(layoutPaths...) && (!units.Known() || units.Int() >= op.Prior.At("units").Int() || !op.Config.At("machines").Blank())
}

func isSubordinate(stored shim.Value) bool {
	return !stored.At("principal").Null() && !stored.At("principal").Bool()
}

// storedUnitsFit reports whether the units, as the state has them, are what the config asks for.
func storedUnitsFit(op *operation) bool {
	layout, stored := layoutOf(op.Config), op.Prior.At("units")
	if stored.Null() || layout.Count != stored.Int() {
		return false
	}
	if op.Config.At("machines").Blank() && canon.PlacementEqual(op.Config.At("placement").String(), op.Prior.At("placement").String()) {
		return true
	}
	machines := op.Prior.At("machines").Strings()
	if len(machines) == 0 { // upstream's oldest state lists them only in placement
		machines = canon.List(op.Prior.At("placement").String())
	}
	units := make([]client.Unit, layout.Count)
	for i := range min(len(units), len(machines)) {
		units[i].Machine = machines[i]
	}
	return layout.Holds(units)
}

// isDaemon reports whether Kubernetes, and not Juju, decides how many units there are.
func isDaemon(ctx context.Context, op *operation, live lazyApplication) bool {
	if op.Prior.At("model_type").String() == "iaas" {
		return false
	}
	model, err := op.storedModelAtPlan(ctx, op.Prior)
	if err != nil || !model.Kubernetes() {
		return false
	}
	app, err := live()
	if err != nil {
		return false
	}
	declared, err := model.CharmOf(ctx, app)
	return err == nil && !declared.Scalable()
}

func readUnits(op *operation, app *client.Application) {
	if app.Subordinate {
		if op.State.At("units").Null() {
			op.Set("units", 0)
		}
		return
	}
	machines, placement := client.Machines(app.Units), op.text("placement")
	derived := canon.ListEqual(placement, strings.Join(op.State.At("machines").Strings(), ",")) && len(canon.List(placement)) == strings.Count(placement, ",")+1
	directives, _ := canon.Placement(placement)
	fits := client.Layout{Count: len(app.Units), Placement: directives}.Holds(app.Units)
	if placement == "" || !fits || derived && !canon.ListEqual(placement, strings.Join(machines, ",")) {
		op.Set("placement", strings.Join(machines, ","))
	}
	op.Set("machines", machines)
	op.Set("units", app.Scale)
}
