package juju

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceSpace() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "space", Name: lifecycle.NameFrom("name"), InModel: true, UniqueName: true,

		Identity: "id", List: listSpaces(),
	}
	return r.Define(&schema.Resource{
		Description: "A network space: a group of subnets that endpoints can be bound to. Use `juju_subnet` to move subnets " +
			"into it.\n\n" +
			"A space cannot be destroyed while endpoint bindings, constraints or `expose` settings refer to it, so apply a " +
			"change to those first. Kubernetes models have no spaces. On MAAS, spaces are managed in MAAS itself.",

		CreateWithoutTimeout: r.Create(resourceSpaceCreate),
		ReadWithoutTimeout:   r.Read(resourceSpaceRead),
		UpdateWithoutTimeout: r.Update(resourceSpaceUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceSpaceDelete),
		Importer:             r.Importer(resourceSpaceImport),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planSpace},
			OnReplace: recordReplacedSpace,
			Check:     checkSpace,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(checkOwnSpaceName),
				Description:      "The space's name. A change renames the space, and its subnets and bindings follow.",
			},
		},
	})
}

func resourceSpaceCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.SetIDIfMayExist(op.Model.CreateSpace(ctx, op.GetString("name")), op.Model.UUID, op.GetString("name"))
}

func resourceSpaceRead(ctx context.Context, op *lifecycle.Operation) error {
	_, err := op.Model.Space(ctx, op.GetString("name"))
	op.SetID(op.Model.UUID, op.GetString("name"))
	return err
}

func resourceSpaceUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(lifecycle.AwaitOthers(renameSpace), "name")}
}

func resourceSpaceDelete(ctx context.Context, op *lifecycle.Operation) error {
	recordReplacedSpace(ctx, op, op.NewState) // its subnets are planned again during apply
	return op.Model.RemoveSpace(ctx, op.GetString("name"))
}

func resourceSpaceImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:SPACE")
	if err != nil {
		return err
	}
	op.Set("name", parts[0])
	return checkOwnSpaceName(parts[0])
}

func recordReplacedSpace(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedSpaces.Add(lifecycle.StoredModelRef(stored), stored.At("name").AsString())
}

func checkOwnSpaceName(name string) error {
	if name == client.AlphaSpace {
		return errors.New(`the space "alpha" is built into Juju and cannot be managed; read it with the data source juju_space`)
	}
	return canon.SpaceName(name)
}

func planSpace(_ context.Context, op *lifecycle.Operation) error {
	if op.HasChange("name") && !op.PriorState.IsNull() {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSpace(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At("name").IsWhollyKnown() || !op.HasChange("name") {
		return nil
	}
	if err := op.CheckRename(); err != nil {
		return err
	}
	_, err := op.Model.Space(ctx, op.GetString("name"))
	if err == nil && op.PriorState.IsNull() {
		// The new space can be made only if the one that has the name goes, and its subnets then have to be put back.
		op.Meta.Planned.ReplacedSpaces.Add(op.Model.UUID, op.GetString("name"))
		op.WarnAlreadyExists(op.Model.UUID + ":" + op.GetString("name"))
	}
	return err
}

func renameSpace(ctx context.Context, op *lifecycle.Operation) error {
	err := op.Model.RenameSpace(ctx, op.PriorState.At("name").AsString(), op.GetString("name"))
	if err == nil {
		op.SetID(op.Model.UUID, op.GetString("name"))
	}
	return err
}
