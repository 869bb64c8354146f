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
			"instance_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The cloud's ID for it, once the cloud has made it.",
			},
			"wait_for_ip_addresses": {
				Type:     schema.TypeList,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.IPCondition)},
				Description: "Waits until the machine has a separate address for each entry: a CIDR, `public`, `private` or " +
					"`any`. Each entry takes the first address that is left, so put the narrowest first.",
			},
			"ip_addresses": {
				Type:        schema.TypeList,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The address for each entry of `wait_for_ip_addresses` or, without that, all that it has now.",
			},
		},
	})
}

func dataSourceMachineRead(ctx context.Context, op *lifecycle.Operation) error {
	machine, err := op.Model.Machine(ctx, op.GetString("machine_id"))
	if err != nil {
		return err
	}
	addresses := machine.IPAddresses
	if conditions := op.Config.At("wait_for_ip_addresses").Strings(); len(conditions) > 0 {
		if machine, err = op.Model.AwaitIPAddresses(ctx, machine.ID, conditions); err != nil {
			return lifecycle.AttributeError("wait_for_ip_addresses", err)
		}
		addresses, _ = canon.MatchIPAddresses(machine.IPAddresses, conditions)
	}
	op.SetID(machine.ID)
	op.SetExactly("ip_addresses", addresses)
	op.Set("instance_id", machine.InstanceID())
	op.Set("base", machine.Base)
	op.Set("constraints", machine.Constraints)
	op.Set("hostname", machine.Hostname)
	op.Set("address", machine.Address)
	return nil
}
