package lifecycle

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/shim"
)

// If an attribute that forces replacement is unknown during the plan, it is assumed to stay the same, so the plan is an
// update. Terraform plans again during apply, and fails if that update has become a replacement. A type that holds no data,
// such as an integration, need not fail there: its Update removes the old object and creates the new one.

// InPlace says which replacements a resource's Update can make.
type InPlace struct {
	// Attributes force a replacement, which Update can make if they were unknown during the plan.
	Attributes []string
	// RemovesNothing says that Delete leaves Juju as it is, so that the plan has no removal to warn of.
	RemovesNothing bool
}

// inPlaceKey tells an Update that it is to replace the object. It lasts from the plan to the apply.
const inPlaceKey shim.PrivateKey[bool] = "in_place"

// planInPlace runs once the plan knows whether it would replace the object, and reports whether Update is to do that.
func (op *Operation) planInPlace(ctx context.Context) bool {
	rules, causes := op.resource.InPlace, op.ForceNewPaths()
	late := slices.DeleteFunc(slices.Clone(rules.Attributes), func(path string) bool { return op.Config.At(path).IsWhollyKnown() })
	otherCause := slices.ContainsFunc(causes, func(path string) bool { return !slices.Contains(rules.Attributes, path) })
	switch {
	case len(causes) == 0 && len(late) == 0, otherCause, len(causes) > 0 && !op.mayBeApplying():
		return false
	case len(causes) == 0 && op.SeparateRefresh && rules.RemovesNothing:
		// These versions of Terraform may leave the plan during apply unrecognised, and a trigger must not be missed.
		op.ForceNew(late[0])
		return false
	}
	op.CancelForceNew()
	for name, attribute := range op.resource.schema {
		if attribute.Computed && !attribute.Optional {
			op.SetExactly(name, shim.Unknown)
		}
	}
	inPlaceKey.Set(op.Request, len(causes) > 0)
	switch {
	case rules.RemovesNothing:
	case len(causes) > 0:
		op.AddWarning(causes[0], "The update replaces "+op.subjectOf(op.PriorState),
			"Its "+causes[0]+" has changed, which Juju cannot do in place. The update removes the object from Juju and creates a "+
				"new one.")
	default:
		detail := "Its " + late[0] + " is not known until apply. If the value stays the same, nothing changes. Otherwise the " +
			"update removes the object from Juju and creates a new one."
		if loss, err := op.lossOf(op.WithCheckLimit(ctx), op.PriorState, false); err == nil && !loss.IsEmpty() {
			detail += "\n\n" + op.describeLoss(op.PriorState, loss)
		}
		op.AddWarning(late[0], "The update may replace "+op.subjectOf(op.PriorState), detail)
	}
	return len(causes) > 0
}

// mayBeApplying reports whether this may be the second plan, which Terraform makes during apply. The protocol does not say.
//
// Usually only the first plan follows a Read in the same process. That sign is missing with -refresh=false, and with
// Terraform 0.12 and 0.13, which refresh in another process. In those cases only a change that this run has already started
// counts. The first plan must never show a replacement as an update, because prevent_destroy would not stop it.
func (op *Operation) mayBeApplying() bool {
	canTell := !op.SeparateRefresh && (op.resource.InPlace.RemovesNothing || shim.SurelyRefreshes())
	return op.Applying() || canTell && !op.Meta.refreshed.Has(op.identity(op.PriorState.At("id").AsString()))
}

// Applying reports whether the run has begun to make changes.
func (op *Operation) Applying() bool { return op.Meta.activity.started.Load() > 0 }

// identity tells an object of the operation's type from those of other types, which may have the same ID.
func (op *Operation) identity(id string) string { return op.resource.Kind + " " + id }

// checkInPlace runs the loss guard and the Check for such a replacement, before the old object is removed.
func (d Diff) checkInPlace(ctx context.Context, op *Operation, causes []string) {
	stored := op.PriorState
	if _, mayGoOn := d.planReplacement(ctx, op, stored, causes, true); mayGoOn {
		defer func() { op.PriorState = stored }()
		op.PriorState, op.Replacing, op.predecessor = nullLike(stored), true, stored
		d.check(ctx, op)
	}
}

// replaceInPlace is the Update of such a replacement. Unless the new object comes to exist, the state keeps the old
// one: the next Read finds out whether that is gone, and the next plan replaces it if it is not.
func (r *Resource) replaceInPlace(ctx context.Context, op *Operation) error {
	stored, planned := op.PriorState, op.NewState
	inPlaceKey.Set(op.Request, false)
	op.NewState, op.pendingSteps = stored, nil
	if err := r.remove(ctx, op); err != nil {
		return err
	}
	op.Meta.activity.succeeded.Add(1) // another resource may be waiting for what has just gone
	op.PriorState, op.NewState, op.Replacing, op.predecessor = nullLike(stored), planned, true, stored
	defer func() {
		op.revertPendingSteps()
		if op.pendingSteps = nil; op.GetString("id") == "" {
			op.PriorState, op.NewState = stored, stored
		}
	}()
	return r.create(ctx, op)
}

func nullLike(object shim.Value) shim.Value { return shim.ValueOf(cty.NullVal(object.Raw().Type())) }
