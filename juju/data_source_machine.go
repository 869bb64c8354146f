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
		Description: "Reads an existing machine or container.",

		ReadWithoutTimeout: d.Read(dataSourceMachineRead),

		Schema: map[string]*schema.Schema{
			"machine_id": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.MachineID),
				Description:      "The machine's ID in Juju, such as `0` or `0/lxd/1`.",
			},
			"base": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The machine's operating system, such as `ubuntu@24.04`.",
			},
			"constraints": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The constraints that the machine was created with.",
			},
			"hostname": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The machine's hostname, once its agent has started.",
			},
			"address": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The machine's public address, once it has one.",
			},
			"instance_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The cloud's ID for the machine, once the machine has been provisioned.",
			},
			"wait_for_ip_addresses": {
				Type:     schema.TypeList,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.IPCondition)},
				Description: "Waits until the machine has a different IP address for each entry. An entry is a CIDR such as " +
					"`10.0.0.0/24`, or `public`, `private` or `any`. Each entry takes the first matching address that no " +
					"earlier entry has taken, so list the most specific entries first.",
			},
			"ip_addresses": {
				Type:     schema.TypeList,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The address that matched each entry of `wait_for_ip_addresses`, in the same order. If that is " +
					"not set, all of the machine's current addresses.",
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
