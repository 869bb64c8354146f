package juju

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceSpace() shim.Resource {
	d := &lifecycle.DataSource{Kind: "space", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "Reads an existing network space, such as `alpha`, which every machine model has.",

		ReadWithoutTimeout: d.Read(dataSourceSpaceRead),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.SpaceName),
				Description:      "The space's name.",
			},
			"subnets": {
				Type:        schema.TypeSet,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The CIDRs of the space's subnets.",
			},
		},
	})
}

func dataSourceSpaceRead(ctx context.Context, op *lifecycle.Operation) error {
	if err := requireSpace(ctx, op, "name"); err != nil {
		return err
	}
	space, err := op.Model.Space(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetID(op.Model.UUID, space.Name)
	op.SetExactly("subnets", space.CIDRs)
	return nil
}

// requireSpace fails unless the model has the space that is named at path.
func requireSpace(ctx context.Context, op *lifecycle.Operation, path string) error {
	name := op.GetString(path)
	known, err := op.Model.SpaceNames(ctx, []string{name})
	if err != nil || slices.Contains(known, name) {
		return err
	}
	return lifecycle.AttributeError(path, lifecycle.UnknownNameError("the model", "space", name, known))
}
