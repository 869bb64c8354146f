package juju

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

func init() { resources["juju_storage_pool"] = resourceStoragePool }

func resourceStoragePool() *resource {
	return &resource{
		Kind: "storage pool", Name: nameAt("name"), InModel: true,
		Description: "A storage pool: a storage provider with settings, under a name that storage directives can use. " +
			"It cannot be destroyed while any storage comes from it.",
		Schema: attributes{
			"name":             text("The pool's name.", required, replaces, checkedBy(canon.PoolName)),
			"storage_provider": text("Where the storage comes from: `rootfs`, `tmpfs`, `loop`, or a provider of the cloud.", required, replaces),
			"attributes":       textMap("All of the pool's settings. They apply to storage that is made later.", optional),
		},
		Validate: validateStoragePool, Check: checkStoragePool,
		Plan: func(_ context.Context, op *operation) error {
			op.planMap("attributes", mapRules{})
			return nil
		},
		Create: createStoragePool, Read: readStoragePool,
		Update: func(op *operation) []step {
			return []step{on("attributes", func(ctx context.Context) error { return op.model.UpdateStoragePool(ctx, plannedStoragePool(op)) })}
		},
		Delete: func(ctx context.Context, op *operation) error {
			return op.model.RemoveStoragePool(ctx, op.text("name"))
		},
		Import: func(ctx context.Context, op *operation, id string) error {
			parts, err := op.importInModel(ctx, id, "MODEL:POOL")
			if err == nil {
				op.Set("name", parts[0])
			}
			return err
		},
	}
}

func validateStoragePool(op *operation) error {
	for _, key := range op.Config.At("attributes").Keys() {
		if key == "name" || key == "type" {
			return at("attributes", fmt.Errorf("the key %q is Juju's own: set name and storage_provider", key))
		}
	}
	return nil
}

func checkStoragePool(ctx context.Context, op *operation) error {
	if !op.Prior.Null() {
		return nil
	}
	providers, err := op.model.StorageProviders(ctx)
	if err != nil {
		return err
	}
	if provider := op.State.At("storage_provider"); provider.Known() && !slices.Contains(providers, provider.String()) {
		return at("storage_provider", unknownName("the model", "storage provider", provider.String(), providers))
	}
	if _, err := op.model.StoragePool(ctx, op.text("name")); err != nil {
		return err
	}
	op.warnTaken(op.model.UUID + ":" + op.text("name"))
	return nil
}

func plannedStoragePool(op *operation) client.StoragePool {
	return client.StoragePool{Name: op.text("name"), Provider: op.text("storage_provider"), Attributes: op.State.At("attributes").Map()}
}

func createStoragePool(ctx context.Context, op *operation) error {
	return op.created(op.model.CreateStoragePool(ctx, plannedStoragePool(op)), op.model.UUID, op.text("name"))
}

func readStoragePool(ctx context.Context, op *operation) error {
	pool, err := op.model.StoragePool(ctx, op.text("name"))
	if err != nil {
		return err
	}
	op.setID(op.model.UUID, pool.Name)
	op.Set("storage_provider", pool.Provider)
	op.Set("attributes", pool.Attributes)
	return nil
}
