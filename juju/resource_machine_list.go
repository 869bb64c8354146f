package juju

import (
	"cmp"
	"context"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listMachines() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the machines and containers of a model.",
		Filters: []lifecycle.Filter{
			{Name: "name", Description: "The `name` to give every machine in the results. It is not a filter, because a " +
				"machine's name exists only in Terraform."},
		},
		Find: findMachines,
	}
}

func findMachines(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	status, err := op.Model.Status(ctx)
	if err != nil {
		return nil, err
	}
	for _, machine := range status.Machines() {
		name := cmp.Or(op.Config.At("name").AsString(), defaultMachineName(machine.ID))
		found = append(found, op.Listed(machine.ID, machine.ID, name))
	}
	return found, nil
}
