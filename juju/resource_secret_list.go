package juju

import (
	"cmp"
	"context"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listSecrets() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the user secrets of a model, without their content.",
		Filters:     []lifecycle.Filter{{Name: "name", Description: "Lists only the secret with this name."}},
		Find:        findSecrets,
	}
}

func findSecrets(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	secrets, err := op.Model.Secrets(ctx)
	for _, secret := range secrets {
		if op.Selects("name", secret.Name) {
			found = append(found, op.Listed(cmp.Or(secret.Name, secret.ID), secret.ID))
		}
	}
	return found, err
}
