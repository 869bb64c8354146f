package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"terraform-provider-juju/juju/client"
)

func init() { dataSources["juju_model"] = dataSourceModel }

func dataSourceModel() *dataSource {
	return &dataSource{
		Kind: "model", Name: nameAt("name", "uuid"),
		Description: "A model that exists, found by `uuid`, by `name` and `owner`, or by `name` alone.",
		Schema: attributes{
			"name":  text("The model's name. Without `owner` it means the user's own model, or else the only one that the user can see.", optional, computed),
			"owner": text("The user who owns the model.", optional, computed),
			"uuid":  text("The model's UUID.", optional, computed),
			"type":  text("`iaas` on machines, or `caas` on Kubernetes.", computed),
		},
		Read: readModelData,
	}
}

func readModelData(ctx context.Context, op *operation) error {
	name, owner, uuid := op.text("name"), op.text("owner"), op.text("uuid")
	if name != "" && owner != "" {
		name = owner + "/" + name
	}
	switch {
	case name == "" && uuid == "":
		return errors.New("uuid or name must be set")
	case uuid != "" && !client.IsModelUUID(uuid):
		return at("uuid", fmt.Errorf("%q is not a model's UUID", uuid))
	}
	model, err := op.run.controller.Model(ctx, cmp.Or(uuid, name))
	if err != nil {
		return err
	}
	if name != "" && !model.GoesBy(name) {
		return at("name", fmt.Errorf("uuid is that of model %q, not of %q", model.Name, name))
	}
	op.setID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("name", cmp.Or(op.text("name"), model.Name))
	op.Set("owner", cmp.Or(owner, model.Owner))
	op.Set("type", model.Type)
	return nil
}
