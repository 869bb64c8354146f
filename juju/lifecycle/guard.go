package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

const allowDataLossVariable = "JUJU_ALLOW_DATA_LOSS"

// AllowDataLossSchema declares the attribute that lets a replacement past the guard.
func AllowDataLossSchema(kind string) *schema.Schema {
	return optionalBool("Lets a plan replace the " + kind + " although it holds storage. " +
		"`JUJU_ALLOW_DATA_LOSS` does the same for one run.")
}

// guard refuses a replacement that would destroy storage, and reports whether it may go ahead.
func (d Diff) guard(ctx context.Context, op *Operation, stored shim.Value, causes []string) bool {
	allowed, err := BoolFromEnv(allowDataLossVariable)
	if err != nil {
		op.ReportError("plan", err)
		return false
	}
	if allowed || op.Config.At("allow_data_loss").AsBool() || op.Removing() {
		return true
	}
	ctx = WithOwnCheckLimit(ctx)
	var storage []string
	model, err := op.ModelOf(ctx, stored)
	if err == nil {
		storage, err = d.Storage(ctx, op, model, stored)
	}
	if op.resource.InModel {
		op.Model = model
	}
	var loss string
	switch {
	case client.IsNotFound(err):
		return true
	case err != nil && stored.Has("storage"):
		storage = storesInState(stored)
	case err != nil:
		loss = fmt.Sprintf("The controller did not say whether it holds storage (%v), which would be lost.", err)
	}
	if len(storage) > 0 {
		loss = fmt.Sprintf("It holds storage that would be lost: %s.", JoinTruncated(storage))
	}
	if loss == "" {
		return true
	}
	op.AddError("", "Refusing to replace "+op.Subject(), fmt.Sprintf("%s %s\n\n"+
		"If it is tainted but sound, run `terraform untaint`. To accept the loss, set `allow_data_loss = true` on the resource, "+
		"or %s=true for one run. To destroy it for good, run `terraform destroy -refresh=false`.",
		loss, describeCauses(causes), allowDataLossVariable))
	return false
}

func storesInState(stored shim.Value) (labels []string) {
	for _, store := range stored.At("storage").List() {
		labels = append(labels, store.At("label").AsString())
	}
	return labels
}

func describeCauses(paths []string) string {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "id" })
	if len(paths) == 0 {
		return "The plan replaces it because it is tainted, is named by -replace or replace_triggered_by, or has a " +
			"new address and no `moved` block."
	}
	return "The plan replaces it because of a change to " + displayPath(strings.Join(paths, ", ")) + "."
}

// StorageWhere lists the IDs of the model's storage that matches.
func StorageWhere(ctx context.Context, model *client.Model, matches func(client.StorageInstance) bool) ([]string, error) {
	all, err := model.Storage(ctx)
	var ids []string
	for _, instance := range all {
		if matches(instance) {
			ids = append(ids, instance.ID)
		}
	}
	slices.Sort(ids)
	return ids, err
}
