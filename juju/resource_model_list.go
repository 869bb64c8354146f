package juju

import (
	"context"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listModels() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the models that the provider's user can see. The `controller` model is listed only if " +
			"`model_uuid` names it.",
		AcrossModels: true,
		Find:         findModels,
	}
}

func findModels(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	models, err := op.ListedModels(ctx)
	for _, model := range models {
		if op.Model != nil || model.Name != "controller" {
			found = append(found, shim.ListResult{DisplayName: model.Owner + "/" + model.Name, ID: model.UUID})
		}
	}
	return found, err
}
