package juju

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceApplication() shim.Resource {
	d := &lifecycle.DataSource{Kind: "application", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "Reads an existing application, with its current status and addresses. It does not wait for the units. " +
			"To read the application once they are ready, set `model_uuid` to the `id` of a `juju_wait`.",

		ReadWithoutTimeout: d.Read(dataSourceApplicationRead),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The application's name.",
			},
			"machines": {
				Type:     schema.TypeSet,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The IDs of the machines that its units are on. It is empty on Kubernetes and for a " +
					"subordinate.",
			},
			"unit_numbers": {
				Type:        schema.TypeSet,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The numbers of its units, such as `2` for `db/2`. It is empty for a subordinate.",
			},
			"status": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The application's status, such as `active` or `blocked`.",
			},
			"address": {
				Type:     schema.TypeString,
				Computed: true,
				Description: "The address of the application's service on Kubernetes, or of its leader unit on machines. It " +
					"is null until there is one.",
			},
			"leader": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The name of the leader unit, such as `db/0`. It is null until a leader is elected.",
			},
			"units": {
				Type:     schema.TypeList,
				Computed: true,
				Description: "The units, oldest first. Each has `name`, `status`, `message`, `address`, `machine`, " +
					"`leader` and `open_ports`.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"name": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The unit's name, such as `db/0`.",
					},
					"status": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The unit's workload status, such as `active`.",
					},
					"message": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The message of the workload status.",
					},
					"address": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The unit's address. It is null until there is one.",
					},
					"machine": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The ID of the unit's machine. It is null on Kubernetes.",
					},
					"leader": {
						Type:        schema.TypeBool,
						Computed:    true,
						Description: "Whether the unit is the application's leader.",
					},
					"open_ports": {
						Type:     schema.TypeList,
						Computed: true,
						Elem:     &schema.Schema{Type: schema.TypeString},
						Description: "The unit's open ports, such as `80/tcp`. On Kubernetes they are those that its " +
							"containers declare.",
					},
				}},
			},
		},
	})
}

func dataSourceApplicationRead(ctx context.Context, op *lifecycle.Operation) error {
	app, err := op.Model.ApplicationStatus(ctx, op.GetString("name"))
	if err != nil {
		return lifecycle.AttributeError("name", err)
	}
	units := make([]shim.Object, len(app.Units))
	for i, unit := range app.Units {
		units[i] = shim.Object{
			"name": unit.Name, "status": unit.Status, "address": unit.Address, "machine": unit.Machine,
			"leader": unit.Leader, "open_ports": unit.OpenPorts,
			"message": shim.ValueOf(cty.StringVal(unit.Message)), // never null, which a template would refuse
		}
	}
	op.SetID(op.Model.UUID, op.GetString("name"))
	op.Set("status", app.Status)
	op.Set("address", app.Address)
	op.Set("leader", app.Leader)
	op.SetExactly("machines", app.Machines)
	op.SetExactly("unit_numbers", app.UnitNumbers)
	op.SetExactly("units", units)
	return nil
}
