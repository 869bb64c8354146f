package juju

import (
	"context"
	"fmt"
	"maps"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func storageAttributes() attributes {
	return attributes{
		"storage_directives": textMap("A pool, a count and a size for each of the charm's stores, such as `{ data = \"ebs,1,20G\" }`. "+
			"Each field is optional. A change applies to later units, and never resizes storage that exists.", optional),
		"storage": blockSet("The directive in force for each store that has storage.", attributes{
			"label": text("The store's name.", computed),
			"pool":  text("The storage pool.", computed),
			"size":  text("The size of each volume.", computed),
			"count": number("The number of volumes for each unit.", computed),
		}, computed),
	}
}

func validateDirectives(config shim.Value) error {
	for store, directive := range config.At("storage_directives").Map() {
		if _, err := canon.ParseStorage(directive); err != nil {
			return at("storage_directives", fmt.Errorf("store %q: %w", store, err))
		}
	}
	return nil
}

func storesOf(directives map[string]string) client.Stores {
	stores := client.Stores{}
	for name, written := range directives {
		if directive, _ := canon.ParseStorage(written); directive != (canon.StorageDirective{}) { // validated
			stores[name] = directive
		}
	}
	return stores
}

func planStorage(ctx context.Context, op *operation) {
	op.planMap("storage_directives", mapRules{
		equal: func(_, written, stored string) bool { return canon.StorageEqual(written, stored) },
		live: func() map[string]liveValue {
			model, err := op.storedModelAtPlan(ctx, op.Prior)
			if err != nil {
				return nil
			}
			stores, _ := model.Stores(ctx, op.Prior.At("name").String()) // without them, the plan sets the directives again
			return directiveValues(stores)
		},
	})
	if op.Changes("storage_directives") || refreshesCharm(op) {
		op.Set("storage", shim.Unknown)
	}
}

func directiveValues(stores client.Stores) map[string]liveValue {
	live := map[string]liveValue{}
	for name, directive := range stores {
		live[name] = liveValue{Text: directive.String(), Holds: func(written string) bool { return canon.StorageSatisfied(written, directive) }}
	}
	return live
}

func readStorage(ctx context.Context, op *operation, stores client.Stores) error {
	op.Set("storage", flattenStores(stores))
	// An older controller shows only the storage that exists, which need not be what was asked for.
	exact, err := op.model.KeepsDirectives(ctx)
	if exact && !op.importing {
		op.readMap("storage_directives", directiveValues(stores))
	}
	return err
}

func flattenStores(stores client.Stores) (flat []shim.Object) {
	for name, directive := range stores {
		if directive.Count > 0 {
			flat = append(flat, shim.Object{"label": name, "pool": directive.Pool, "size": canon.Size(directive.SizeMiB), "count": directive.Count})
		}
	}
	return flat
}

// storesToChange leaves out the written directives that are in force already, as after a refresh that added their stores.
func storesToChange(ctx context.Context, op *operation) (client.Stores, error) {
	set, _ := op.mapChanges("storage_directives")
	if len(set) == 0 {
		return nil, nil
	}
	live, err := op.model.Stores(ctx, op.text("name"))
	maps.DeleteFunc(set, func(name, written string) bool {
		current, exists := live[name]
		return exists && canon.StorageSatisfied(written, current)
	})
	return storesOf(set), err
}

func updateStores(ctx context.Context, op *operation) error {
	stores, err := storesToChange(ctx, op)
	if err != nil {
		return err
	}
	return op.model.SetStores(ctx, op.text("name"), stores)
}
