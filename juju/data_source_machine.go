package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
)

func init() { dataSources["juju_machine"] = dataSourceMachine }

func dataSourceMachine() *dataSource {
	return &dataSource{
		Kind: "machine", Name: nameAt("machine_id"), InModel: true,
		Description: "A machine or a container that exists.",
		Schema: attributes{
			"machine_id":  text("Juju's ID for it, such as `0` or `0/lxd/1`.", required, checkedBy(canon.MachineID)),
			"base":        text("Its operating system, such as `ubuntu@24.04`.", computed),
			"constraints": text("The constraints that it was made with.", computed),
			"hostname":    text("Its hostname, once its agent has started.", computed),
			"address":     text("Its public address, once it has one.", computed),
		},
		Read: readMachineData,
	}
}

func readMachineData(ctx context.Context, op *operation) error {
	machine, err := op.model.Machine(ctx, op.text("machine_id"))
	if err != nil {
		return err
	}
	op.setID(machine.ID)
	op.Set("base", machine.Base)
	op.Set("constraints", machine.Constraints)
	op.Set("hostname", machine.Hostname)
	op.Set("address", machine.Address)
	return nil
}
