package juju

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/shim"
)

func planMachine(_ context.Context, op *operation) error {
	if op.Prior.Null() {
		for _, path := range []string{"name", "base", "series", "constraints"} {
			if op.Config.At(path).Blank() {
				op.Set(path, shim.Unknown)
			}
		}
		return nil
	}
	planMachineName(op)
	planMachineBase(op)
	planMachineConstraints(op)
	planMachinePlacement(op)
	op.keepIf("disks", canon.StorageEqual)
	op.keepIf("ssh_address", canon.SSHAddressEqual)
	for _, path := range []string{"placement", "disks", "ssh_address"} {
		if op.State.At(path).Blank() {
			op.Keep(path)
		}
		op.planUnreadable(path)
	}
	op.planAnnotations()

	switch wait := op.Config.At("wait_for_hostname"); {
	case wait.Blank(), !op.Changes("wait_for_hostname"):
	case op.Prior.At("hostname").Blank():
		op.Set("hostname", shim.Unknown)
	case op.Memory.Imported && wait.Known():
		op.Keep("wait_for_hostname")
	}
	return nil
}

func planMachineName(op *operation) {
	if op.Config.At("name").Blank() {
		op.Keep("name")
	} else if op.Changes("name") {
		op.Set("id", shim.Unknown)
	}
}

func planMachineBase(op *operation) {
	path := "base"
	if op.Config.At("base").Blank() {
		path = "series"
	}
	switch {
	case op.Config.At(path).Blank(), canon.BaseEqual(writtenMachineBase(op.Config), writtenMachineBase(op.Prior)) && op.Config.At(path).Known():
		op.Keep("base", "series")
	default:
		op.Replace(path)
	}
}

// hasConstraints reports whether a machine has each of the written constraints.
// Any others may have been the model's, which can have changed since.
func hasConstraints(machine shim.Value, written string) bool {
	stored := machine.At("constraints").String()
	return canon.MachineConstraintsSatisfied(written, stored, stored)
}

func planMachineConstraints(op *operation) {
	written := op.Config.At("constraints")
	// Only of a machine that this provider made is it known which constraints the plan asked for.
	asked := op.Memory.Constraints
	unchanged := hasConstraints(op.Prior, written.String()) && (asked == "" || canon.ConstraintsSatisfied(written.String(), asked))
	if written.Blank() || written.Known() && unchanged {
		op.Keep("constraints")
	} else {
		op.Replace("constraints")
	}
}

func planMachinePlacement(op *operation) {
	op.keepIf("placement", func(written, stored string) bool { return strings.TrimSpace(written) == strings.TrimSpace(stored) })
	if !op.Memory.Imported || !op.Config.At("placement").Known() {
		return
	}
	// An import stores where the machine is, which more than one directive can lead to.
	id, written := op.Prior.At("machine_id").String(), strings.TrimSpace(op.Config.At("placement").String())
	isZone := func(directive string) bool { return strings.HasPrefix(directive, "zone=") }
	switch {
	case written == "":
		op.Keep("placement")
	case !client.PlacementFits(id, written):
		op.Replace("placement")
	case strings.Contains(id, "/"), isZone(op.Prior.At("placement").String()) && (!isZone(written) || strings.Contains(written, ",")):
		op.Keep("placement")
	}
}

func checkMachine(_ context.Context, op *operation) error {
	if op.model.Kubernetes() {
		return at(writtenModel(op.Config), errors.New("a Kubernetes model has no machines"))
	}
	return nil
}

// ownPlanWait is how long a machine that has been read may take to get a plan of its own.
const ownPlanWait = 5 * time.Second

// findTaintedMachine looks for a machine with storage that the config could have made, and that gets no
// plan of its own. Terraform plans an untainted one at once, but other resources run alongside.
func findTaintedMachine(ctx context.Context, op *operation) (shim.Value, bool) {
	if op.Config.At("allow_data_loss").Bool() {
		return shim.Value{}, false
	}
	for _, stored := range op.Unplanned() {
		if !couldBeSameMachine(op, stored) || !mayHoldStorage(ctx, op, stored) {
			continue
		}
		isIt := func(other shim.Value) bool { return other.At("id").Same(stored.At("id")) }
		wait, cancel := context.WithTimeout(ctx, ownPlanWait)
		stillUnplanned := transport.Poll(wait, func() (bool, string, error) { return !slices.ContainsFunc(op.Unplanned(), isIt), "", nil })
		cancel()
		if stillUnplanned != nil {
			return stored, true
		}
	}
	return shim.Value{}, false
}

func couldBeSameMachine(op *operation, stored shim.Value) bool {
	id, name := stored.At("machine_id").String(), stored.At("name").String()
	if !inSameModel(op.Config, stored) {
		return false
	}
	if written := op.Config.At("name").String(); written != "" {
		return written == name
	}
	// Without a name the likeness is weak, so it must not count in an apply, which reads nothing.
	base, placement := writtenMachineBase(op.Config), op.Config.At("placement")
	return op.run.notes.has(fact{machineRefreshed, storedModel(stored), id}) && name == defaultMachineName(id) &&
		(base == "" || canon.BaseEqual(base, stored.At("base").String())) &&
		hasConstraints(stored, op.Config.At("constraints").String()) &&
		(!placement.Known() || client.PlacementFits(id, strings.TrimSpace(placement.String())))
}

func mayHoldStorage(ctx context.Context, op *operation, stored shim.Value) bool {
	ctx = newCheckLimit().On(ctx)
	model, err := op.storedModelAtPlan(ctx, stored)
	var storage []string
	if err == nil {
		storage, err = model.MachineStorage(ctx, stored.At("machine_id").String())
	}
	return len(storage) > 0 || err != nil && !client.IsNotFound(err)
}

func warnOfLostUnits(ctx context.Context, op *operation, stored shim.Value) {
	ctx = op.run.checks.On(ctx)
	model, err := op.storedModelAtPlan(ctx, stored)
	if err != nil {
		return
	}
	machine, err := model.Machine(ctx, stored.At("machine_id").String())
	if err != nil || len(machine.Units) == 0 {
		return
	}
	units := make([]string, len(machine.Units))
	for i, unit := range machine.Units {
		units[i] = unit.Name
	}
	op.Warn("", "Replacing machine "+machine.ID+" removes its units", "These go with it: "+listed(units)+".")
}
