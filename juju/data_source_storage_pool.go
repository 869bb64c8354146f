package juju

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceStoragePool() shim.Resource {
	d := &lifecycle.DataSource{Kind: "storage pool", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "A storage pool that exists.",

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
				Description: "Where the storage comes from.",
			},
			"attributes": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The pool's settings.",
			},
		},
	})
}
