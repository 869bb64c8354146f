package juju

import (
	"context"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listStoragePools() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the storage pools of a model.",
		Filters: []lifecycle.Filter{
			{Name: "name", Description: "Lists only the pool with this name."},
			{Name: "storage_provider", Description: "Lists only the pools of this storage provider."},
		},
		Find: findStoragePools,
	}
}

func findStoragePools(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	pools, err := op.Model.StoragePools(ctx)
	for _, pool := range pools {
		if op.Selects("name", pool.Name) && op.Selects("storage_provider", pool.Provider) {
			found = append(found, op.Listed(pool.Name, pool.Name))
		}
	}
	return found, err
}
