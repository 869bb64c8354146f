package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
)

// KeepStorageSchema, ForceDestroySchema and ForceNoWaitSchema declare the attributes that Removal reads.
func KeepStorageSchema(kind string) *schema.Schema {
	return optionalBool("Set to `true` to keep the storage, instead of " +
		"destroying it, when the " + kind + " is removed. Apply this setting before the run that removes it.")
}

func ForceDestroySchema(kind string) *schema.Schema {
	return optionalBool("Set to `true` to remove the " + kind + " even if a unit is in error or does not respond, like Juju's " +
		"`--force`. This can leave resources behind in the cloud. Apply this setting before the run that removes it.")
}

func ForceNoWaitSchema() *schema.Schema {
	return optionalBool("Set to `true`, with `force_destroy`, to force each step of the removal without first waiting for it to " +
		"finish by itself, like Juju's `--no-wait`.")
}

func optionalBool(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Description: description}
}

// Removal returns how an Update or a Delete removes things, and what the plan said would be removed with them.
func (op *Operation) Removal() client.Removal {
	shown := shownLossKey.Get(op.Request)
	how := client.Removal{Shown: shown.Loss, MayMoveAll: shown.Allowed}
	if op.NewState.Has("force_destroy") {
		how.KeepStorage = op.NewState.At("keep_storage").AsBool()
		how.Force, how.NoWait = op.NewState.At("force_destroy").AsBool(), op.NewState.At("force_no_wait").AsBool()
	}
	return how
}

// RemovalTarget is Resource.Target for a Delete. A machine leaves its units with storage alone unless their loss was
// accepted. If no plan could show what is in its containers, it leaves those units alone too.
func (op *Operation) RemovalTarget(ctx context.Context) client.Target {
	shown, target := shownLossKey.Get(op.Request), op.resource.Target(op.PriorState)
	// The stored allow_data_loss does not count in a replacement, whose plan had the configuration's.
	allowed := shown.Allowed || shown.Guarded || !shown.Replacing && op.allowsLossOf(ctx, op.PriorState)
	target.SpareStorage = op.sparesStorage(allowed)
	target.SpareContainers = target.SpareStorage && op.unplanned
	return target
}

// completeShownLoss prepares a Delete whose plan could not list what is removed: Terraform before 1.3 has no plan call for
// a destroy, and the controller may not have answered. The Delete may then remove whatever belongs to the object now.
//
// It also checks for storage in a replacement that the plan could not check: that of a tainted object that the plan did not
// recognise, or of a deposed one.
func (op *Operation) completeShownLoss(ctx context.Context) error {
	if op.resource.Target == nil {
		return nil
	}
	shown, stored := shownLossKey.Get(op.Request), op.PriorState
	if shown.Silent {
		op.AddWarning("", "Replacing "+op.Subject(), op.describeLoss(stored, shown.Loss))
	}
	unguarded := shown.Replacing && !shown.Guarded && !shown.Allowed
	if shown.Answered && !unguarded {
		return nil
	}
	loss, err := op.lossOf(ctx, stored, false)
	if client.IsUnanswered(err) || err != nil && !op.Removal().Force {
		return err
	}
	if unguarded && !op.allowsLossOf(ctx, stored) {
		takesUnshownUnits := !shown.Answered && op.takesOthersUnits(stored, loss)
		if takesUnshownUnits || len(op.unacceptedStorage(ctx, stored, loss)) > 0 {
			return &unguardedError{op.describeLoss(stored, loss) + "\n\n" + untaintAdvice + " " + op.howToAllow(ctx, stored)}
		}
	}
	if shown.Replacing && !shown.Answered && !loss.IsEmpty() {
		op.AddWarning("", "Replacing "+op.Subject(), op.describeLoss(stored, loss))
	}
	if op.unplanned = !shown.Answered; op.unplanned {
		shown.Loss = loss
		shownLossKey.Set(op.Request, shown)
	}
	return nil
}

// unguardedError is the refusal that a plan would have given, had it known which object is replaced.
type unguardedError struct{ detail string }

func (e *unguardedError) Error() string {
	return "it is being replaced, which would destroy storage or units, and allow_data_loss does not allow that. " + e.detail
}

func isStoppedByGuard(err error) bool {
	_, unguarded := errors.AsType[*unguardedError](err)
	_, unshown := errors.AsType[*client.UnshownLossError](err)
	return unguarded || unshown
}

// AdviseForce adds what the user can do to the error of a removal that timed out.
func (op *Operation) AdviseForce(err error) error {
	if !client.IsUnanswered(err) || op.Removal().Force {
		return err
	}
	return fmt.Errorf("%w. If a unit is stuck, resolve its error, or apply `force_destroy = true` and destroy again", err)
}

// planUnfinishedRemoval replaces an object that an earlier run left half removed, unless the plan only changes how to
// remove it. It reads the object itself, because the request may never have reached Juju and a plan may skip the refresh.
func (op *Operation) planUnfinishedRemoval(ctx context.Context) {
	read := &Operation{Request: op.ForRead(), Meta: op.Meta, resource: op.resource}
	err := op.Meta.whyNoController()
	if op.Meta.Controller != nil {
		err = op.resource.refresh(ctx, read)
	}
	if err != nil {
		op.ReportError("plan", fmt.Errorf("checking whether the deletion that an earlier run started has finished: %w", err))
		return
	}
	if removingKey.Set(op.Request, read.Removing()); !op.Removing() {
		return
	}
	op.AddWarning("", "Juju is still removing "+op.Subject(), "An earlier run started to delete it, and Juju "+
		"cannot cancel a removal.")
	if !op.NewState.Has("force_destroy") || !op.HasChange("force_destroy", "force_no_wait", "keep_storage", "timeouts") {
		op.ForceNew("id")
	}
}
