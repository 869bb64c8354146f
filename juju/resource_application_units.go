package juju

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func validateUnits(op *lifecycle.Operation) error {
	units, machines := op.Config.At("units"), op.Config.At("machines")
	if units.IsSet() && machines.IsWhollyKnown() && !machines.IsEmpty() && units.AsInt() < len(machines.Strings()) {
		return lifecycle.AttributeError("units", fmt.Errorf("units is %d, but machines lists %d machines; remove units from "+
			"the configuration to get one unit on each machine", units.AsInt(), len(machines.Strings())))
	}
	return nil
}

// layoutOf reads a configuration or a planned state. An unknown value counts as unset.
func layoutOf(object shim.Value) client.Layout {
	layout := client.Layout{Placement: object.At("machines").Strings(), Expendable: object.At("units_to_remove").Strings()}
	if len(layout.Placement) == 0 {
		layout.Placement, _ = canon.Placement(object.At("placement").AsString()) // validated
	}
	layout.Count = max(len(layout.Placement), 1)
	if units := object.At("units"); units.IsSet() {
		layout.Count = units.AsInt()
	}
	return layout
}

// layoutToApply drops directives that the user did not write. With ignore_changes, Terraform plans
// the stored placement or machines, which say where the units are and not which of them should stay.
func layoutToApply(op *lifecycle.Operation) client.Layout {
	layout, written := layoutOf(op.NewState), "machines"
	if op.Config.At(written).IsEmpty() {
		written = "placement"
	}
	layout.Placement = nil
	if op.NewState.At(written).Equivalent(op.Config.At(written)) {
		layout.Placement = layoutOf(op.Config).Placement
	}
	return layout
}

var layoutPaths = []string{"units", "machines", "placement"}

func planUnits(ctx context.Context, op *lifecycle.Operation) error {
	known := op.AllKnown(layoutPaths...)
	if !op.PriorState.IsNull() && keepsUnits(ctx, op, known) {
		op.UsePrior(layoutPaths...)
		return nil
	}
	switch {
	case known:
		op.Set("units", layoutOf(op.Config).Count)
	case op.Config.At("units").IsNull():
		op.Set("units", shim.Unknown)
	}
	for _, path := range []string{"machines", "placement"} {
		configured := !op.Config.At(path).IsEmpty()
		// Once every value is known, the existing units may turn out to match, and then the prior value is planned.
		mayRevert := !known && !op.PriorState.IsNull() && op.HasChange(path)
		switch {
		case !configured && op.PriorState.At("model_type").AsString() == "caas":
			op.UsePrior(path)
		case !configured, mayRevert:
			op.SetExactly(path, shim.Unknown)
		}
	}
	return nil
}

// keepsUnits reports whether a stored application's units stay as they are. known says whether the configured layout is.
func keepsUnits(ctx context.Context, op *lifecycle.Operation, known bool) bool {
	if isSubordinate(op.PriorState) {
		return true
	}
	return known && (storedUnitsFit(op) || isDaemon(ctx, op))
}

func updateUnits(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.Scale(ctx, op.GetString("name"), layoutToApply(op), op.Removal())
}

// gainsUnits reports whether a planned update may add units, if only in place of others.
func gainsUnits(op *lifecycle.Operation) bool {
	units := op.NewState.At("units")
	shrinks := units.IsWhollyKnown() && units.AsInt() < op.PriorState.At("units").AsInt()
	return op.HasChange(layoutPaths...) && (!shrinks || !op.Config.At("machines").IsEmpty())
}

func isSubordinate(stored shim.Value) bool {
	return !stored.At("principal").IsNull() && !stored.At("principal").AsBool()
}

// storedUnitsFit reports whether the units, as the state has them, are what the configuration asks for.
func storedUnitsFit(op *lifecycle.Operation) bool {
	layout, stored := layoutOf(op.Config), op.PriorState.At("units")
	if stored.IsNull() || layout.Count != stored.AsInt() {
		return false
	}
	if op.Config.At("machines").IsEmpty() &&
		canon.PlacementEqual(op.Config.At("placement").AsString(), op.PriorState.At("placement").AsString()) {
		return true
	}
	return layout.Holds(storedUnits(op))
}

// storedUnits returns the units as far as the state tells: how many there are, and which machines have one.
func storedUnits(op *lifecycle.Operation) []client.Unit {
	machines := op.PriorState.At("machines").Strings()
	if len(machines) == 0 { // upstream's oldest state lists them only in placement
		machines = canon.List(op.PriorState.At("placement").AsString())
	}
	units := make([]client.Unit, op.PriorState.At("units").AsInt())
	for i := range min(len(units), len(machines)) {
		units[i].Machine = machines[i]
	}
	return units
}

// isDaemon reports whether Kubernetes, and not Juju, decides how many units there are.
func isDaemon(ctx context.Context, op *lifecycle.Operation) bool {
	if op.PriorState.At("model_type").AsString() == "iaas" {
		return false
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil || !model.Kubernetes() {
		return false
	}
	app, err := readPriorApplication(ctx, op)
	if err != nil {
		return false
	}
	declared, err := model.CharmOf(ctx, app)
	return err == nil && !declared.Scalable()
}

func readUnits(op *lifecycle.Operation, app *client.Application) {
	if app.Subordinate {
		if op.NewState.At("units").IsNull() {
			op.Set("units", 1) // the default, which is also what upstream stores
		}
		return
	}
	machines, placement := client.Machines(app.Units), op.GetString("placement")
	directives, _ := canon.Placement(placement)
	fits := client.Layout{Count: len(app.Units), Placement: directives}.Holds(app.Units)
	// A placement that only lists the stored machines, each once, was computed from them and follows them.
	listsEachOnce := len(canon.List(placement)) == strings.Count(placement, ",")+1
	computed := listsEachOnce && canon.ListEqual(placement, strings.Join(op.NewState.At("machines").Strings(), ","))
	outdated := computed && !canon.ListEqual(placement, strings.Join(machines, ","))
	if placement == "" || !fits || outdated {
		op.Set("placement", strings.Join(machines, ","))
	}
	op.Set("machines", machines)
	op.Set("units", app.Scale)
	storeUnitNumbers(op, op.Model.UnitNumbers(app.Units, app.Scale))
}

// planUnitNumbers follows planUnits. The numbers stay known through any update that leaves the units alone.
func planUnitNumbers(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() || op.HasChange(layoutPaths...) {
		op.SetExactly("unit_numbers", shim.Unknown)
	}
	return nil
}

// storeUnitNumbers stores null for none, as upstream does.
func storeUnitNumbers(op *lifecycle.Operation, numbers []string) {
	if len(numbers) == 0 {
		op.SetExactly("unit_numbers", nil)
	} else {
		op.SetExactly("unit_numbers", numbers)
	}
}
