package lifecycle

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
)

// KeepStorageSchema, ForceDestroySchema and ForceNoWaitSchema declare the attributes that RemovalOptions reads.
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

// RemovalOptions returns how a model, an application or a machine wants things removed.
func (op *Operation) RemovalOptions() client.Removal {
	return client.Removal{
		KeepStorage: op.NewState.At("keep_storage").AsBool(),
		Force:       op.NewState.At("force_destroy").AsBool(),
		NoWait:      op.NewState.At("force_no_wait").AsBool(),
	}
}

// AdviseForce adds what the user can do to the error of a removal that timed out.
func (op *Operation) AdviseForce(err error) error {
	if !client.IsUnanswered(err) || op.RemovalOptions().Force {
		return err
	}
	return fmt.Errorf("%w. If a unit is stuck, resolve its error, or apply `force_destroy = true` and destroy again", err)
}

// planUnfinishedRemoval replaces an object that an earlier run left half removed, unless the plan only changes how to
// remove it. It reads the object itself, because the request may never have reached Juju and a plan may skip the refresh.
func (op *Operation) planUnfinishedRemoval(ctx context.Context) {
	read := &Operation{Request: op.ForRead(), Meta: op.Meta, resource: op.resource}
	err := errSettingsUnknown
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
