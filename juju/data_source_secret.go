package juju

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceSecret() shim.Resource {
	d := &lifecycle.DataSource{Kind: "secret", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "Looks up a user secret (not one that a charm owns) by its name. The secret's content is not read.",

		ReadWithoutTimeout: d.Read(dataSourceSecretRead),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:        schema.TypeString,
				Required:    true,
				Description: "The secret's name.",
			},
			"secret_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The secret's ID.",
			},
			"secret_uri": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: secretURIDescription,
			},
		},
	})
}

func dataSourceSecretRead(ctx context.Context, op *lifecycle.Operation) error {
	secret, err := op.Model.SecretNamed(ctx, op.GetString("name"))
	if err == nil {
		storeSecretID(op, secret.ID)
	}
	return err
}
