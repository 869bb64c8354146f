package juju

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceMachine() shim.Resource {
	d := &lifecycle.DataSource{Kind: "machine", Name: lifecycle.NameFrom("machine_id"), InModel: true}
	return d.Define(&schema.Resource{
		Description: "A machine or a container that exists.",

		ReadWithoutTimeout: d.Read(dataSourceMachineRead),

		Schema: map[string]*schema.Schema{
			"machine_id": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.MachineID),
				Description:      "Juju's ID for it, such as `0` or `0/lxd/1`.",
			},
			"base": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "Its operating system, such as `ubuntu@24.04`.",
			},
			"constraints": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The constraints that it was made with.",
			},
			"hostname": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "Its hostname, once its agent has started.",
			},
			"address": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "Its public address, once it has one.",
			},
		},
	})
}

func dataSourceMachineRead(ctx context.Context, op *lifecycle.Operation) error {
	machine, err := op.Model.Machine(ctx, op.GetString("machine_id"))
	if err != nil {
		return err
	}
	op.SetID(machine.ID)
	op.Set("base", machine.Base)
	op.Set("constraints", machine.Constraints)
	op.Set("hostname", machine.Hostname)
	op.Set("address", machine.Address)
	return nil
}
