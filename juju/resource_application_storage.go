package juju

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func validateDirectives(op *lifecycle.Operation) error {
	for store, directive := range op.Config.At("storage_directives").Map() {
		if _, err := canon.ParseStorage(directive); err != nil {
			return lifecycle.AttributeError("storage_directives", fmt.Errorf("storage %q: %w", store, err))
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

func planStorage(ctx context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		return nil
	}
	op.PlanMap("storage_directives", lifecycle.MapRules{
		Equal: func(_, written, stored string) bool { return canon.StorageEqual(written, stored) },
		Live: func() map[string]lifecycle.RemoteValue {
			model, err := op.ModelOf(ctx, op.PriorState)
			if err != nil {
				return nil
			}
			stores, _ := model.Stores(ctx, op.PriorState.At("name").AsString()) // without them, the plan sets the directives again
			return directiveValues(stores)
		},
	})
	if op.HasChange("storage_directives") || refreshesCharm(op) {
		op.Set("storage", shim.Unknown)
	}
	return nil
}

func directiveValues(stores client.Stores) map[string]lifecycle.RemoteValue {
	live := map[string]lifecycle.RemoteValue{}
	for name, directive := range stores {
		live[name] = lifecycle.RemoteValue{
			Text: directive.String(), Chosen: directive.Count > 0,
			Holds: func(written string) bool { return canon.StorageSatisfied(written, directive) },
		}
	}
	return live
}

func readStorage(ctx context.Context, op *lifecycle.Operation, stores client.Stores) error {
	exact, err := op.Model.KeepsDirectives(ctx)
	if exact {
		op.Set("storage", flattenStores(stores))
		op.ReadMap("storage_directives", directiveValues(stores))
		return err
	}
	// An older controller shows only the storage that exists, which need not be what was asked for. It cannot change a
	// directive either, so what is stored stays true.
	known := client.Stores{}
	for name, directive := range stores {
		if directive.Pool != "" {
			known[name] = directive
		}
	}
	maps.Copy(known, storedStores(op.NewState))
	if op.Importing { // an application without units has no storage to tell of, and a null would break a `for` over it
		op.SetExactly("storage", flattenStores(known))
	} else {
		op.Set("storage", flattenStores(known))
	}
	return err
}

// storesAfterChange returns the directives in force after a deploy or a refresh, given those that the controller shows.
func storesAfterChange(ctx context.Context, op *lifecycle.Operation, shown client.Stores) (client.Stores, error) {
	if exact, err := op.Model.KeepsDirectives(ctx); err != nil || exact {
		return shown, err
	}
	stores, err := op.Model.CompleteStores(ctx, op.GetString("name"), storesOf(op.NewState.At("storage_directives").Map()))
	for name, directive := range storedStores(op.PriorState) {
		if _, kept := stores[name]; kept {
			stores[name] = directive
		}
	}
	return stores, err
}

// storedStores reads the attribute storage, less the entries that have no pool yet.
func storedStores(object shim.Value) client.Stores {
	stores := client.Stores{}
	for _, entry := range object.At("storage").List() {
		directive, err := canon.ParseStorage(entry.At("size").AsString())
		directive.Pool, directive.Count = entry.At("pool").AsString(), uint64(entry.At("count").AsInt())
		if err == nil && directive.Pool != "" {
			stores[entry.At("label").AsString()] = directive
		}
	}
	return stores
}

func flattenStores(stores client.Stores) (flat []shim.Object) {
	for name, directive := range stores {
		if directive.Count > 0 {
			flat = append(flat, shim.Object{
				"label": name, "pool": directive.Pool, "size": canon.Size(directive.SizeMiB), "count": directive.Count,
			})
		}
	}
	return flat
}

// storesToChange leaves out the written directives that are in force already, as after a refresh that added their stores.
func storesToChange(ctx context.Context, op *lifecycle.Operation) (client.Stores, error) {
	set, _ := op.MapChanges("storage_directives")
	if len(set) == 0 {
		return nil, nil
	}
	shown, err := op.Model.Can(ctx, transport.ShowDirectives)
	if err != nil {
		return nil, err
	}
	live, err := op.Model.Stores(ctx, op.GetString("name"))
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if current, exists := live[name]; exists && canon.StorageSatisfied(set[name], current) {
			delete(set, name)
		} else if !shown && op.Imported() && op.PriorState.At("storage_directives").Map()[name] == "" {
			// The storage that exists proves nothing, since a cloud may give more than was asked for.
			op.AddWarning("storage_directives", fmt.Sprintf("Cannot verify storage %q of imported %s", name, op.Subject()),
				"This controller does not reveal storage directives. The configured directive is saved in the state, and "+
					"nothing changes in Juju.")
			delete(set, name)
		}
	}
	return storesOf(set), err
}

func updateStores(ctx context.Context, op *lifecycle.Operation) error {
	stores, err := storesToChange(ctx, op)
	if err != nil {
		return err
	}
	return op.Model.SetStores(ctx, op.GetString("name"), stores)
}
