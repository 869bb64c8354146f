package juju

import (
	"context"
	"errors"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_space"] = resourceSpace }

func resourceSpace() *resource {
	return &resource{
		Kind: "space", Name: nameAt("name"), InModel: true,
		Description: "A network space: a group of subnets that endpoints can be bound to. `juju_subnet` puts subnets into it.\n\n" +
			"A space that bindings, constraints or `expose` still name is not removed, so apply a change to those first. " +
			"Kubernetes has no spaces, and those of MAAS are managed in MAAS.",
		Schema: attributes{
			"name": text("The space's name. A change renames the space, and its subnets and bindings follow.", required, checkedBy(checkOwnSpaceName)),
		},
		Plan: planSpace, Check: checkSpace, Create: createSpace, Read: readSpace, Update: updateSpace, Delete: deleteSpace, Import: importSpace,
		Replaced: func(_ context.Context, op *operation, stored shim.Value) { noteSpaceReplaced(op, stored) },
	}
}

func checkOwnSpaceName(name string) error {
	if name == client.AlphaSpace {
		return errors.New(`the space "alpha" is Juju's own; read it with the data source juju_space`)
	}
	return canon.SpaceName(name)
}

func planSpace(_ context.Context, op *operation) error {
	// A space that moves to another model is planned a second time, as a new one.
	if op.Changes("name") {
		op.run.notes.add(fact{spaceCreated, "", op.text("name")})
		if !op.Prior.Null() {
			op.Set("id", shim.Unknown)
		}
	}
	return nil
}

func checkSpace(ctx context.Context, op *operation) error {
	if !op.State.At("name").Known() || !op.Changes("name") {
		return nil
	}
	_, err := op.model.Space(ctx, op.text("name"))
	if err == nil {
		op.warnTaken(op.model.UUID + ":" + op.text("name"))
	}
	return err
}

func createSpace(ctx context.Context, op *operation) error {
	return op.created(op.model.CreateSpace(ctx, op.text("name")), op.model.UUID, op.text("name"))
}

func readSpace(ctx context.Context, op *operation) error {
	_, err := op.model.Space(ctx, op.text("name"))
	op.setID(op.model.UUID, op.text("name"))
	return err
}

func updateSpace(op *operation) []step {
	op.Keep("id")
	return []step{on("name", func(ctx context.Context) error {
		if err := op.model.RenameSpace(ctx, op.Prior.At("name").String(), op.text("name")); err != nil {
			return err
		}
		op.setID(op.model.UUID, op.text("name"))
		return nil
	})}
}

func noteSpaceReplaced(op *operation, stored shim.Value) {
	op.run.notes.add(fact{spaceReplaced, storedModel(stored), stored.At("name").String()})
}

func deleteSpace(ctx context.Context, op *operation) error {
	noteSpaceReplaced(op, op.State) // its subnets are planned again during apply
	return op.model.RemoveSpace(ctx, op.text("name"))
}

func importSpace(ctx context.Context, op *operation, id string) error {
	parts, err := op.importInModel(ctx, id, "MODEL:SPACE")
	if err != nil {
		return err
	}
	op.Set("name", parts[0])
	return checkOwnSpaceName(parts[0])
}
