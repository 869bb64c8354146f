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

func dataSourceApplication() shim.Resource {
	d := &lifecycle.DataSource{Kind: "application", Name: lifecycle.NameFrom("name"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "An application that exists, with its status and addresses as they are now. It does not wait: to " +
			"read them once the units are ready, set `model_uuid` to the `id` of a `juju_wait`.",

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
				Description: "The service's address on Kubernetes, and the leader's on machines. It is null until " +
					"there is one.",
			},
			"leader": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The name of the unit that leads. It is null until there is one.",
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
						Description: "The workload's status.",
					},
					"message": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The message that goes with the status.",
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
						Description: "Whether the unit leads.",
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

// liveApplication reads an application that another object cannot outlive. One that is being removed counts as gone.
func liveApplication(ctx context.Context, op *lifecycle.Operation, name string) (client.ApplicationStatus, error) {
	app, err := op.Model.ApplicationStatus(ctx, name)
	if err == nil && app.Dying {
		err = &client.NotFoundError{Kind: "application", Name: name}
	}
	return app, err
}
