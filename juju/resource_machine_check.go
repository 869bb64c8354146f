package juju

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

var errNoMachines = errors.New("a Kubernetes model has no machines")

func checkMachine(ctx context.Context, op *lifecycle.Operation) error {
	if op.Model.Kubernetes() {
		return lifecycle.AttributeError(lifecycle.ModelAttribute(op.Config), errNoMachines)
	}
	if !op.PriorState.IsNull() {
		return nil
	}
	disks, _ := canon.ParseStorage(op.Config.At("disks").AsString()) // validated
	return errors.Join(
		checkHosts(ctx, op, "placement", []string{machinePlacement(op.Config)}),
		lifecycle.AttributeError("disks", checkPool(ctx, op, disks.Pool)),
	)
}

func checkMachineInNewModel(ctx context.Context, op *lifecycle.Operation, model lifecycle.NewModel) error {
	cloudType, err := cloudTypeOf(ctx, op, model)
	if cloudType == client.KubernetesCloudType {
		return lifecycle.AttributeError(lifecycle.ModelAttribute(op.Config), errNoMachines)
	}
	return err
}

// refuseUnsupportedMachine is a Plan function and not part of checkMachine, so that it also runs when the model does not exist
// yet.
func refuseUnsupportedMachine(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() {
		return nil
	}
	placement := machinePlacement(op.Config)
	return errors.Join(
		lifecycle.AttributeError("placement", client.CheckMachinePlacement(ctx, op.RequireAtPlan, placement)),
		lifecycle.AttributeError("disks", client.CheckMachineDisks(ctx, op.RequireAtPlan, op.Config.At("disks").AsString())),
		op.RequireEachAtPlan(ctx, "placement", client.PlacementNeeds(placement)),
		op.RequireEachAtPlan(ctx, "constraints", client.ConstraintsNeed(op.Config.At("constraints").AsString())),
	)
}

// checkHosts looks for the machines that placement directives name, outright or as the host of a container.
func checkHosts(ctx context.Context, op *lifecycle.Operation, path string, directives []string) error {
	var faults []error
	for _, id := range client.PlacementHosts(directives) {
		machine, err := op.Model.Machine(ctx, id)
		if client.IsNotFound(err) || machine.Dying {
			err = lifecycle.MissingError(fmt.Errorf("model %q has no machine %q", op.Model.Name, id))
		}
		faults = append(faults, lifecycle.AttributeError(path, err))
	}
	return errors.Join(faults...)
}

func checkPool(ctx context.Context, op *lifecycle.Operation, name string) error {
	if name == "" {
		return nil
	}
	_, err := op.Model.StoragePool(ctx, name)
	if client.IsNotFound(err) && !op.PlansToChange(ctx, name, "storage pool") {
		return lifecycle.MissingError(fmt.Errorf("model %q has no storage pool %q", op.Model.Name, name))
	}
	return err
}
