package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceStoragePool() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "storage pool", Name: lifecycle.NameFrom("name"), InModel: true, UniqueName: true,
		InPlace: lifecycle.InPlace{Attributes: []string{"storage_provider"}},

		Identity: "id", List: listStoragePools(),
	}
	return r.Define(&schema.Resource{
		Description: "A storage pool: a storage provider and its settings, under a name that storage directives can use. A " +
			"pool cannot be destroyed while any storage uses it.\n\n" +
			"Juju 4 can neither change nor remove a pool. If you destroy one there, it stays in the model and you get a " +
			"warning. A later `juju_storage_pool` with the same name and settings manages it again, without an import.",

		CreateWithoutTimeout: r.Create(resourceStoragePoolCreate),
		ReadWithoutTimeout:   r.Read(resourceStoragePoolRead),
		UpdateWithoutTimeout: r.Update(resourceStoragePoolUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceStoragePoolDelete),
		Importer:             r.Importer(resourceStoragePoolImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateStoragePool),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planStoragePool},
			Check: checkStoragePool,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.PoolName),
				Description:      "The pool's name. A change replaces the resource.",
			},
			"storage_provider": {
				Type:     schema.TypeString,
				Required: true,
				ForceNew: true,
				Description: "The storage provider: `rootfs`, `tmpfs`, `loop`, or one that the cloud offers, such as `lxd` " +
					"or `ebs`. A change replaces the resource.",
			},
			"attributes": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The pool's complete settings for its storage provider. A change applies only to storage that " +
					"is created afterwards.",
			},
		},
	})
}

func resourceStoragePoolCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.SetIDIfMayExist(op.Model.CreateStoragePool(ctx, storagePoolOf(op.NewState)), op.Model.UUID, op.GetString("name"))
}

func resourceStoragePoolRead(ctx context.Context, op *lifecycle.Operation) error {
	pool, err := op.Model.StoragePool(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetID(op.Model.UUID, pool.Name)
	op.Set("storage_provider", pool.Provider)
	op.Set("attributes", pool.Attributes)
	return nil
}

func resourceStoragePoolUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(updatePoolAttributes, "attributes")}
}

func resourceStoragePoolDelete(ctx context.Context, op *lifecycle.Operation) error {
	err := op.Model.RemoveStoragePool(ctx, op.GetString("name"))
	if errors.Is(err, client.ErrPoolStays) {
		op.AddWarning("", "The "+op.Subject()+" stays in Juju", lifecycle.FormatDetail(err)+" The pool is removed from the state, "+
			"but stays in Juju until its model is destroyed. A later juju_storage_pool with the same name and settings "+
			"manages it again.")
		return nil
	}
	return err
}

func resourceStoragePoolImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:POOL")
	if err == nil {
		op.Set("name", parts[0])
	}
	return err
}

func updatePoolAttributes(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.UpdateStoragePool(ctx, storagePoolOf(op.NewState))
}

func planStoragePool(_ context.Context, op *lifecycle.Operation) error {
	op.PlanMap("attributes", lifecycle.MapRules{})
	return nil
}

func validateStoragePool(op *lifecycle.Operation) error {
	for _, key := range op.Config.At("attributes").Keys() {
		if key == "name" || key == "type" {
			return lifecycle.AttributeError("attributes",
				fmt.Errorf("the key %q is reserved by Juju; use the resource's name and storage_provider attributes instead", key))
		}
	}
	return nil
}

func checkStoragePool(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() {
		return checkPoolChange(ctx, op, storagePoolOf(op.PriorState))
	}
	providers, err := op.Model.StorageProviders(ctx)
	if err != nil {
		return err
	}
	provider := op.NewState.At("storage_provider")
	if provider.IsWhollyKnown() && !slices.Contains(providers, provider.AsString()) {
		return lifecycle.AttributeError("storage_provider",
			lifecycle.UnknownNameError("the model", "storage provider", provider.AsString(), providers))
	}
	existing, err := op.Model.StoragePool(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	left, err := op.Model.IsLeftStoragePool(ctx, existing.Name)
	if err == nil && !left {
		op.WarnAlreadyExists(op.Model.UUID + ":" + existing.Name)
	}
	return errors.Join(err, checkPoolChange(ctx, op, existing))
}

func checkPoolChange(ctx context.Context, op *lifecycle.Operation, from client.StoragePool) error {
	if !op.AllKnown("storage_provider", "attributes") {
		return nil
	}
	path := "attributes"
	if op.GetString("storage_provider") != from.Provider {
		path = "storage_provider"
	}
	return lifecycle.AttributeError(path, op.Model.CheckStoragePoolChange(ctx, from, storagePoolOf(op.NewState)))
}

func storagePoolOf(object shim.Value) client.StoragePool {
	return client.StoragePool{
		Name: object.At("name").AsString(), Provider: object.At("storage_provider").AsString(),
		Attributes: object.At("attributes").Map(),
	}
}
