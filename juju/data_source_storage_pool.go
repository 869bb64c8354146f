package juju

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceStoragePool() shim.Resource {
	d := &lifecycle.DataSource{Kind: "storage pool", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "Reads an existing storage pool.",

		ReadWithoutTimeout: d.Read(resourceStoragePoolRead),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:        schema.TypeString,
				Required:    true,
				Description: "The pool's name.",
			},
			"storage_provider": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The pool's storage provider, such as `lxd` or `ebs`.",
			},
			"attributes": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The pool's settings for its storage provider.",
			},
		},
	})
}
