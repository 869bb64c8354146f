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
	return optionalBool("Keeps the storage when the " + kind + " is removed, in place of destroying it. " +
		"Apply this before the removal.")
}

func ForceDestroySchema(kind string) *schema.Schema {
	return optionalBool("Removes the " + kind + " even if a unit is in error or does not answer. " +
		"This can leave things behind in the cloud. Apply this before the removal.")
}

func ForceNoWaitSchema() *schema.Schema {
	return optionalBool("With `force_destroy`, does not give each step of the removal its time first.")
}

func optionalBool(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Description: description}
}

// Removal returns how an Update or a Delete removes things, and how much the plan showed to go with them.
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

// completeShownLoss prepares a Delete whose plan could not show what goes. Terraform before 1.3 has no plan call for a
// destroy, and the controller may not have answered. The object then takes along what belongs to it now.
// It also guards a replacement that the plan could not judge: that of a tainted object
// that it did not recognise, or of a deposed one.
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
			return &unguardedError{op.describeLoss(stored, loss) + "\n\n" + op.howToAllow(ctx, stored)}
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
	return "it is being replaced, and nothing allows the loss. If it is tainted but sound, run `terraform untaint`. " + e.detail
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
		op.ReportError("plan", fmt.Errorf("finding out what became of an earlier run's removal: %w", err))
		return
	}
	if removingKey.Set(op.Request, read.Removing()); !op.Removing() {
		return
	}
	op.AddWarning("", "Juju is still removing "+op.Subject(), "An earlier run began to delete it, and that cannot be undone.")
	if !op.NewState.Has("force_destroy") || !op.HasChange("force_destroy", "force_no_wait", "keep_storage", "timeouts") {
		op.ForceNew("id")
	}
}
