package lifecycle

import (
	"context"
	"slices"

	"terraform-provider-juju/juju/client"
)

// UnitRemoval is what an application's update does to the units that it has.
type UnitRemoval struct {
	client.Loss
	// Uncertain is true if only the apply can tell which units are removed, so that Loss is the most that may be removed.
	Uncertain bool
	// MovesAll is true if the application is left with new units only.
	MovesAll bool
	// OntoUnknownMachines is true if every unit moves, unless the unknown entries of `machines` turn out to be the units'
	// present machines.
	OntoUnknownMachines bool
}

// ShowUnitRemoval warns of what an application's update removes, and passes that on to the apply.
// Moving every unit is refused like a replacement, since no unit is left to pass the data on.
func (op *Operation) ShowUnitRemoval(ctx context.Context, removal UnitRemoval) {
	ctx, stored := WithOwnCheckLimit(ctx), op.PriorState
	// A move that is not refused below has been accepted.
	allowed := removal.MovesAll || !removal.IsEmpty() && op.allowsLossOf(ctx, stored)
	shownLossKey.Set(op.Request, shownLoss{Loss: removal.Loss, Answered: true, Allowed: allowed})
	if removal.IsEmpty() {
		return
	}
	detail := "Applying this plan removes:\n\n" + removal.String()
	if removal.Uncertain {
		detail = "The number or the placement of its units is not known until apply. At most, " +
			"applying this plan removes:\n\n" + removal.String()
	}
	if (removal.MovesAll || removal.OntoUnknownMachines) && op.movesStorage(ctx, removal.Loss) {
		summary := "Refusing to move every unit of " + op.Subject()
		refusal := "Every unit would be replaced by a new one, so the application would lose " +
			"all of its storage. " + detail + "\n\nTo keep the data, add the new units first, " +
			"and remove the old ones in a later apply. " + op.howToAllow(ctx, stored)
		if removal.MovesAll {
			op.AddError("", summary, refusal)
			return
		}
		model := op.identityOf(ctx, stored)
		op.Meta.Planned.addRule(func(reporter *Operation) bool {
			moves := op.Meta.Planned.ModelsWithNewMachines.containsFunc(func(ref string) bool { return ref != "" && model.GoesBy(ref) })
			if moves {
				reporter.AddError("", summary, refusal+"\n\nThe plan creates machines in this model, and the application's "+
					"machines are not known until apply, so the provider assumes that they are the new ones. If they are not, "+
					"first apply the resources that their IDs come from, with -target.")
			}
			return moves
		})
	}
	if len(removal.Names[client.LostStorage]) > 0 && op.NewState.At("keep_storage").AsBool() {
		detail += "\n\n" + keptStorage
		if op.HasChange("keep_storage") {
			op.requireKeepStorageFirst(removal.Names[client.LostUnits])
		}
	}
	op.AddWarning("", "The plan removes units of "+op.Subject(), detail)
	if !removal.Uncertain {
		op.recordLoss(ctx, stored, removal.Loss)
	}
}

// requireKeepStorageFirst refuses a plan in which a machine's removal takes a unit before keep_storage is applied.
func (op *Operation) requireKeepStorageFirst(units []string) {
	planned, model, subject := &op.Meta.Planned, StoredModelRef(op.PriorState), op.Subject()
	planned.addRule(func(reporter *Operation) bool {
		i := slices.IndexFunc(units, func(unit string) bool { return planned.unitsOfLeavingMachines.Has(model, unit) })
		if i >= 0 {
			reporter.AddError("", "Cannot plan "+subject, "Unit "+units[i]+" would be removed with its machine before "+
				"keep_storage takes effect, because Terraform removes the machine before it updates the application. Apply "+
				"keep_storage first, and remove the machine in the next apply.")
		}
		return i >= 0
	})
}

// machineKind is the Resource.Kind of juju_machine.
const machineKind = "machine"

// movesStorage reports whether the units hold storage whose loss nobody has accepted. It asks the controller, because the
// units of a machine that is replaced or removed by force no longer exist when Terraform plans again during apply.
func (op *Operation) movesStorage(ctx context.Context, removal client.Loss) bool {
	if len(removal.Names[client.LostStorage]) == 0 || op.allowsLossOf(ctx, op.PriorState) {
		return false
	}
	if op.Meta.Planned.createdKindsAllowingLoss.Has(machineKind) {
		return false // with create_before_destroy, the machine whose replacement allowed the loss is still there
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return !client.IsNotFound(err)
	}
	units := slices.DeleteFunc(slices.Clone(removal.Names[client.LostUnits]), func(unit string) bool {
		return op.Meta.Planned.unitsOfReplacedMachines.Has(model.UUID, unit)
	})
	loss, err := model.LossOf(ctx, client.Target{Units: units})
	return err != nil || len(op.unacceptedStorage(ctx, op.PriorState, loss)) > 0
}
