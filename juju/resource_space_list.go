package juju

import (
	"context"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listSpaces() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the spaces of a model, except the built-in space `alpha`.",
		Filters:     []lifecycle.Filter{{Name: "name", Description: "Lists only the space with this name."}},
		Find:        findSpaces,
	}
}

func findSpaces(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	if op.Model.Kubernetes() {
		return nil, nil
	}
	spaces, err := op.Model.Spaces(ctx)
	for _, space := range spaces {
		if space.Name != client.AlphaSpace && op.Selects("name", space.Name) {
			found = append(found, op.Listed(space.Name, space.Name))
		}
	}
	return found, err
}
