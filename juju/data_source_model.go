package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceModel() shim.Resource {
	d := &lifecycle.DataSource{Kind: "model", Name: lifecycle.NameFrom("name", "uuid")}
	return d.Define(&schema.Resource{
		Description: "Reads an existing model. Identify it by `uuid`, by `name` and `owner`, or by `name` alone.",

		ReadWithoutTimeout: d.Read(dataSourceModelRead),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:     schema.TypeString,
				Optional: true,
				Computed: true,
				Description: "The model's name. Without `owner`, the provider looks for your own model of this name, and " +
					"otherwise for the only model of this name that you can see.",
			},
			"owner": {
				Type:        schema.TypeString,
				Optional:    true,
				Computed:    true,
				Description: "The user who owns the model.",
			},
			"uuid": {
				Type:        schema.TypeString,
				Optional:    true,
				Computed:    true,
				Description: "The model's UUID.",
			},
			"type": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: modelTypeDescription,
			},
		},
	})
}

func dataSourceModelRead(ctx context.Context, op *lifecycle.Operation) error {
	name, owner, uuid := op.GetString("name"), op.GetString("owner"), op.GetString("uuid")
	if name != "" && owner != "" {
		name = owner + "/" + name
	}
	switch {
	case name == "" && uuid == "":
		return errors.New("uuid or name must be set")
	case uuid != "" && !client.IsModelUUID(uuid):
		return lifecycle.AttributeError("uuid", fmt.Errorf("%q is not a model's UUID", uuid))
	}
	model, err := op.Meta.Controller.Model(ctx, cmp.Or(uuid, name))
	if err != nil {
		return err
	}
	if name != "" && !model.GoesBy(name) {
		return lifecycle.AttributeError("name",
			fmt.Errorf("uuid belongs to model %q, but name is %q; set only one of the two", model.Name, name))
	}
	op.SetID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("name", cmp.Or(op.GetString("name"), model.Name))
	op.Set("owner", cmp.Or(owner, model.Owner))
	op.Set("type", model.Type)
	return nil
}
