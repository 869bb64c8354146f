package juju

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func applicationTarget(stored shim.Value) client.Target {
	return client.Target{Application: stored.At("name").AsString()}
}

// unitLossesKey holds what removing each unit would also remove (storage, subordinates, its machine), as of the last refresh.
// Terraform plans an update again during apply, and discards the private state that the first plan returned. Only the refreshed
// state reaches both plans, so both use this record and come to the same answer.
const unitLossesKey shim.PrivateKey[*client.UnitLosses] = "unit_losses"

func recordUnitLosses(ctx context.Context, op *lifecycle.Operation, app *client.Application) error {
	if app.Subordinate {
		return nil
	}
	losses, err := op.Model.UnitLosses(ctx, app.Name)
	if err == nil {
		unitLossesKey.Set(op.Request, &losses)
	}
	return err
}

func recordedApplicationLoss(op *lifecycle.Operation) *client.Loss {
	losses := unitLossesKey.Get(op.Request)
	if losses == nil {
		return nil
	}
	loss := losses.Of(losses.Removed(client.Layout{}))
	if losses.Pending {
		loss = loss.WithPending(op.GetString("name"))
	}
	return &loss
}

// forgetUnitLosses drops a record that the update is about to outdate.
func forgetUnitLosses(_ context.Context, op *lifecycle.Operation) error {
	if op.HasChange(layoutPaths...) {
		unitLossesKey.Set(op.Request, nil)
	}
	return nil
}

// showRemovedUnits reports in the plan which units an update removes, and what is removed with them.
func showRemovedUnits(ctx context.Context, op *lifecycle.Operation) error {
	if !op.HasChange(layoutPaths...) {
		return nil
	}
	layouts, certain := possibleLayouts(op)
	var removal lifecycle.UnitRemoval
	for _, layout := range layouts {
		losses, most, err := unitLossesAtPlan(ctx, op, layout)
		if err != nil {
			return fmt.Errorf("finding out which units would be removed: %w", err)
		}
		names := losses.Removed(layout)
		names = names[:min(len(names), most)]
		loss := losses.Of(names)
		if losses.Pending && layout.Count < op.PriorState.At("units").AsInt() {
			loss = loss.WithPending(op.GetString("name"))
		}
		differs := !removal.IsEmpty() && removal.String() != loss.String()
		removal.Loss, removal.Uncertain = client.JoinLosses(removal.Loss, loss), differs || !certain
		if len(names) > 0 && len(names) == len(losses.Units) {
			machines := op.Config.At("machines")
			removal.MovesAll = certain && layout.Count > 0
			removal.OntoUnknownMachines = machines.IsKnown() && !machines.IsWhollyKnown()
		}
	}
	op.ShowUnitRemoval(ctx, removal)
	return nil
}

// possibleLayouts returns the unit counts and placements that the apply may end up using. While a value is unknown, it assumes
// the worst: a layout that keeps only the units that are sure to stay.
func possibleLayouts(op *lifecycle.Operation) (layouts []client.Layout, certain bool) {
	layout := layoutOf(op.Config)
	layout.Kubernetes = op.PriorState.At("model_type").AsString() == "caas"
	onlyGrows := layout.Count >= op.PriorState.At("units").AsInt() && len(layout.Placement) == 0
	switch {
	case op.AllKnown(layoutPaths...) && (op.AllKnown("units_to_remove") || onlyGrows):
		return withoutIgnoredPlacement(op, layout), true
	case op.AllKnown("units_to_remove") && len(op.Config.At("machines").Strings()) > 0:
		layout.Count = len(layout.Placement)
		return []client.Layout{layout}, false
	}
	return []client.Layout{{}}, false
}

// withoutIgnoredPlacement allows for ignore_changes, with which a plan is given the stored machines or placement as if they
// were configured. Only the apply sees the real configuration, and drops them (layoutToApply).
func withoutIgnoredPlacement(op *lifecycle.Operation, layout client.Layout) []client.Layout {
	mayBeIgnored := func(path string) bool {
		return op.Config.At(path).Equivalent(op.PriorState.At(path)) && layout.Count < len(layout.Placement)
	}
	if !op.Config.At("machines").IsEmpty() && mayBeIgnored("machines") { // validation refuses fewer units than machines
		layout.Placement, _ = canon.Placement(op.Config.At("placement").AsString())
	} else if !op.Config.At("machines").IsEmpty() {
		return []client.Layout{layout}
	}
	layouts := []client.Layout{layout}
	if mayBeIgnored("placement") {
		layout.Placement = nil
		layouts = append(layouts, layout)
	}
	return layouts
}

// unitLossesAtPlan returns the last refresh's record. Without one, as in a plan with -refresh=false just after an apply, it
// asks the controller. Then no more units may go than the state accounts for, however many have been added since.
func unitLossesAtPlan(ctx context.Context, op *lifecycle.Operation, layout client.Layout) (losses client.UnitLosses, most int, err error) {
	if recorded := unitLossesKey.Get(op.Request); recorded != nil {
		return *recorded, len(recorded.Units), nil
	}
	_, surplus := layout.Rearrange(storedUnits(op))
	if len(surplus) == 0 {
		return losses, 0, nil
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err == nil {
		losses, err = model.UnitLosses(ctx, op.PriorState.At("name").AsString())
	}
	if client.IsNotFound(err) {
		return losses, 0, nil
	}
	return losses, len(surplus), err
}

// needMachines records which existing machines will get a new unit, or a container for one. The plan then fails if another
// change removes one of them.
func needMachines(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() && !op.HasChange(layoutPaths...) {
		return nil
	}
	layout := layoutOf(op.Config)
	added, _ := layout.Rearrange(storedUnits(op))
	for _, directive := range added {
		// A machine that has one of its units stays for long enough, since new units are added before old ones go.
		if id := client.MachineOfPlacement(directive); id != "" && !slices.Contains(op.PriorState.At("machines").Strings(), id) {
			op.NeedMachine(ctx, id)
		}
	}
	return nil
}

// validateUnitsToRemove refuses a unit of another application. Ignoring it would remove a unit that the user did not choose.
func validateUnitsToRemove(_ context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	for _, unit := range op.Config.At("units_to_remove").Strings() {
		if owner, _, _ := strings.Cut(unit, "/"); name != "" && owner != name {
			return lifecycle.AttributeError("units_to_remove", fmt.Errorf("%q is not a unit of application %q", unit, name))
		}
	}
	return nil
}

// recordKeepStorage annotates a new application, so that a later removal of one of its machines may destroy its storage. An
// error is ignored: without the annotation the storage is only detached, which loses nothing.
func recordKeepStorage(ctx context.Context, op *lifecycle.Operation) {
	if !op.NewState.At("storage").IsEmpty() && !op.NewState.At("keep_storage").AsBool() {
		_ = updateKeepStorage(ctx, op)
	}
}

func updateKeepStorage(ctx context.Context, op *lifecycle.Operation) error {
	if op.Model.Kubernetes() {
		return nil
	}
	return op.Model.SetKeepStorage(ctx, op.GetString("name"), op.NewState.At("keep_storage").AsBool())
}
