package juju

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceSubnets() shim.Resource {
	d := &lifecycle.DataSource{
		Kind:               "subnets",
		Name:               lifecycle.NameFrom(),
		InModel:            true,
		ProtocolAttributes: []shim.ProtocolAttribute{subnetsByCIDR},
	}
	return d.Define(&schema.Resource{
		Description: "Lists the subnets of a model: all of them, or those of one space or availability zone.",

		ReadWithoutTimeout: d.Read(dataSourceSubnetsRead),

		Schema: map[string]*schema.Schema{
			"space_name": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(validateSpaceFilter),
				Description:      "Lists only the subnets of this space. If the space does not exist, the result is empty.",
			},
			"zone_name": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "Lists only the subnets of this availability zone. A subnet that has no zones matches every zone.",
			},
		},
	})
}

var subnetsByCIDR = shim.ProtocolAttribute{
	Name:     "subnets",
	Computed: true,
	Type: cty.Map(cty.Object(map[string]cty.Type{
		"cidr":                cty.String,
		"life":                cty.String,
		"provider_id":         cty.String,
		"provider_network_id": cty.String,
		"provider_space_id":   cty.String,
		"space_name":          cty.String,
		"vlan_tag":            cty.Number,
		"zones":               cty.List(cty.String),
	})),
	Description: "The subnets, keyed by CIDR. Each has `cidr`, `space_name`, `life`, `vlan_tag` (0 for none), `zones` (null " +
		"for none), and the cloud's own `provider_id`, `provider_network_id` and `provider_space_id` (empty for none).",
}

// validateSpaceFilter also accepts "", which modules pass to mean every space.
func validateSpaceFilter(name string) error {
	if name == "" {
		return nil
	}
	return canon.SpaceName(name)
}

func dataSourceSubnetsRead(ctx context.Context, op *lifecycle.Operation) error {
	space, zone := op.GetString("space_name"), op.GetString("zone_name")
	subnets, err := op.Model.FindSubnets(ctx, space, zone)
	if err != nil {
		return err
	}
	byCIDR := map[string]shim.Object{}
	for _, subnet := range subnets {
		byCIDR[subnet.CIDR] = flattenSubnet(subnet)
	}
	op.SetID(op.Model.UUID, space, zone)
	op.SetExactly("subnets", byCIDR)
	return nil
}

// flattenSubnet gives what is missing the shape that upstream does, since users' outputs read it: "" for an ID, null for zones.
func flattenSubnet(subnet client.Subnet) shim.Object {
	object := shim.Object{
		"cidr":                subnet.CIDR,
		"life":                subnet.Life,
		"provider_id":         shim.ValueOf(cty.StringVal(subnet.ProviderID)),
		"provider_network_id": shim.ValueOf(cty.StringVal(subnet.ProviderNetworkID)),
		"provider_space_id":   shim.ValueOf(cty.StringVal(subnet.ProviderSpaceID)),
		"space_name":          subnet.Space,
		"vlan_tag":            subnet.VLANTag,
	}
	if len(subnet.Zones) > 0 {
		object["zones"] = subnet.Zones
	}
	return object
}
