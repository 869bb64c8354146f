package juju

import (
	"context"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { dataSources["juju_application"] = dataSourceApplication }

func dataSourceApplication() *dataSource {
	return &dataSource{
		Kind: "application", Name: nameAt("name"), InModel: true,
		Description: "An application that exists, with its status and addresses as they are now. " +
			"It does not wait: to read them once the units are ready, set `model_uuid` to the `id` of a `juju_wait`.",
		Schema: attributes{
			"name":     text("The application's name.", required, checkedBy(canon.ApplicationName)),
			"machines": textSet("The IDs of the machines that its units are on. It is empty on Kubernetes and for a subordinate.", computed),
			"status":   text("The application's status, such as `active` or `blocked`.", computed),
			"address":  text("The service's address on Kubernetes, and the leader's on machines. It is null until there is one.", computed),
			"leader":   text("The name of the unit that leads. It is null until there is one.", computed),
			"units": blockList("The units, oldest first. Each has `name`, `status`, `message`, `address`, `machine`, `leader` and `open_ports`.", attributes{
				"name":       text("The unit's name, such as `db/0`.", computed),
				"status":     text("The workload's status.", computed),
				"message":    text("The message that goes with the status.", computed),
				"address":    text("The unit's address. It is null until there is one.", computed),
				"machine":    text("The ID of the unit's machine. It is null on Kubernetes.", computed),
				"leader":     boolean("Whether the unit leads.", computed),
				"open_ports": textList("The unit's open ports, such as `80/tcp`. On Kubernetes they are those that its containers declare.", computed),
			}, computed),
		},
		Read: readApplicationData,
	}
}

func readApplicationData(ctx context.Context, op *operation) error {
	app, err := op.model.ApplicationStatus(ctx, op.text("name"))
	if err != nil {
		return at("name", err)
	}
	units := make([]shim.Object, len(app.Units))
	for i, unit := range app.Units {
		units[i] = shim.Object{
			"name": unit.Name, "status": unit.Status, "address": unit.Address, "machine": unit.Machine,
			"leader": unit.Leader, "open_ports": unit.OpenPorts,
			"message": shim.ValueOf(cty.StringVal(unit.Message)), // never null, which a template would refuse
		}
	}
	op.setID(op.model.UUID, op.text("name"))
	op.Set("status", app.Status)
	op.Set("address", app.Address)
	op.Set("leader", app.Leader)
	op.SetExactly("machines", app.Machines)
	op.SetExactly("units", units)
	return nil
}

// liveApplication reads an application that another object cannot outlive. One that is being removed counts as gone.
func (op *operation) liveApplication(ctx context.Context, name string) (client.ApplicationStatus, error) {
	app, err := op.model.ApplicationStatus(ctx, name)
	if err == nil && app.Dying {
		err = &client.NotFoundError{Kind: "application", Name: name}
	}
	return app, err
}
