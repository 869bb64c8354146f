package juju

import (
	"context"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func planMachine(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		for _, path := range []string{"name", "base", "series", "constraints"} {
			if op.Config.At(path).IsEmpty() {
				op.Set(path, shim.Unknown)
			}
		}
		return nil
	}
	planMachineName(op)
	planMachineBase(op)
	planMachineConstraints(op)
	planMachinePlacement(op)
	op.UsePriorIf("disks", canon.StorageEqual)
	op.UsePriorIf("ssh_address", canon.SSHAddressEqual)
	for _, path := range []string{"placement", "disks", "ssh_address"} {
		if op.NewState.At(path).IsEmpty() {
			op.UsePrior(path)
		}
		op.PlanCreateOnly(path)
	}

	switch wait := op.Config.At("wait_for_hostname"); {
	case wait.IsEmpty(), !op.HasChange("wait_for_hostname"):
	case op.PriorState.At("hostname").IsEmpty():
		op.Set("hostname", shim.Unknown)
		op.Set("instance_id", shim.Unknown)
	case op.Imported() && wait.IsWhollyKnown():
		op.UsePrior("wait_for_hostname")
	}
	return nil
}

func planMachineName(op *lifecycle.Operation) {
	if op.Config.At("name").IsEmpty() {
		op.UsePrior("name")
	} else if op.HasChange("name") {
		op.Set("id", shim.Unknown)
	}
}

func planMachineBase(op *lifecycle.Operation) {
	path := "base"
	if op.Config.At("base").IsEmpty() {
		path = "series"
	}
	switch {
	case !op.AllKnown("base", "series"):
	case op.Config.At(path).IsEmpty(), canon.BaseEqual(writtenMachineBase(op.Config), writtenMachineBase(op.PriorState)):
		op.UsePrior("base", "series")
	default:
		op.ForceNew(path)
	}
}

// hasConstraints reports whether a machine has each of the written constraints.
// Any others may have been the model's, which can have changed since.
func hasConstraints(machine shim.Value, written string) bool {
	stored := machine.At("constraints").AsString()
	return canon.MachineConstraintsSatisfied(written, stored, stored)
}

// requestedConstraintsKey holds the constraints that a machine was created with, before Juju added the model's.
// A machine that was imported, or that upstream made, has none.
const requestedConstraintsKey shim.PrivateKey[string] = "constraints"

func planMachineConstraints(op *lifecycle.Operation) {
	written := op.Config.At("constraints")
	if !written.IsWhollyKnown() {
		return
	}
	asked := requestedConstraintsKey.Get(op.Request)
	unchanged := hasConstraints(op.PriorState, written.AsString()) &&
		(asked == "" || canon.ConstraintsSatisfied(written.AsString(), asked))
	if written.IsEmpty() || unchanged {
		op.UsePrior("constraints")
	} else {
		op.ForceNew("constraints")
	}
}

func planMachinePlacement(op *lifecycle.Operation) {
	op.UsePriorIf("placement", func(written, stored string) bool { return strings.TrimSpace(written) == strings.TrimSpace(stored) })
	if !op.Imported() || !op.Config.At("placement").IsWhollyKnown() {
		return
	}
	// An import stores where the machine is, which more than one directive can lead to.
	id, written := op.PriorState.At("machine_id").AsString(), machinePlacement(op.Config)
	isZone := func(directive string) bool { return strings.HasPrefix(directive, "zone=") }
	// Only a zone can be compared with another zone. Juju keeps no record of a cloud's other directives.
	onlyZone := isZone(written) && !strings.Contains(written, ",")
	incomparable := isZone(op.PriorState.At("placement").AsString()) && !onlyZone
	switch {
	case written == "":
		op.UsePrior("placement")
	case !client.PlacementFits(id, written):
		op.ForceNew("placement")
	case strings.Contains(id, "/"), incomparable:
		op.UsePrior("placement")
	}
}

// isSameMachine recognises a tainted machine by its name or, without one, by whether the configuration could have made it.
func isSameMachine(op *lifecycle.Operation, stored shim.Unplanned) bool {
	id, name := stored.At("machine_id").AsString(), stored.At("name").AsString()
	if configured := op.Config.At("name").AsString(); configured != "" {
		return configured == name
	}
	// Matching attributes are weak evidence. They count only after a refresh, so never while Terraform plans again during
	// apply.
	refreshed := stored.Refreshed && !stored.Destroyed
	base, placement := writtenMachineBase(op.Config), op.Config.At("placement")
	sameBase := base == "" || canon.BaseEqual(base, stored.At("base").AsString())
	samePlace := !placement.IsWhollyKnown() || client.PlacementFits(id, machinePlacement(op.Config))
	return refreshed && name == defaultMachineName(id) && sameBase && samePlace &&
		hasConstraints(stored.Value, op.Config.At("constraints").AsString())
}

func recordReplacedMachine(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedMachines.Add(lifecycle.StoredModelRef(stored), stored.At("machine_id").AsString())
}

// planNewMachine tells the other resources of the plan that a machine is coming, and which host it needs.
func planNewMachine(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() {
		return nil
	}
	model := op.Config.At(lifecycle.ModelAttribute(op.Config)).AsString()
	if model != "" && !client.IsModelUUID(model) && op.MayAsk() {
		if found, err := op.Meta.Controller.Model(op.WithCheckLimit(ctx), model); err == nil {
			model = found.UUID
		}
	}
	op.Meta.Planned.ModelsWithNewMachines.Add(model)
	if host := client.MachineOfPlacement(machinePlacement(op.NewState)); host != "" {
		op.NeedMachine(ctx, host)
	}
	return nil
}

// planContainer replaces a container along with its host.
func planContainer(_ context.Context, op *lifecycle.Operation) error {
	host, _, isContainer := strings.Cut(op.PriorState.At("machine_id").AsString(), "/")
	refersToHost := !op.Config.At("placement").IsWhollyKnown()
	if isContainer && refersToHost && op.Meta.Planned.ReplacedMachines.Has(lifecycle.StoredModelRef(op.PriorState), host) {
		op.ForceNew("placement")
	}
	return nil
}
