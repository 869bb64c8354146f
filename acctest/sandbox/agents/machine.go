package agents

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
	stateerrors "github.com/juju/juju/state/errors"
)

// assign gives a new unit its machine. As in Juju, a placement that cannot be
// met puts the unit in error.
func (m *model) assign(name string) error {
	results, err := m.st.AssignStagedUnits([]string{name})
	if err != nil || len(results) == 0 || results[0].Error == nil {
		return err
	}
	if m.failures[task{assignmentKind, name}] < quietFailures {
		return errors.New(results[0].Error.Error())
	}
	unit, err := m.st.Unit(name)
	if err != nil {
		return err
	}
	return unit.SetAgentStatus(status.StatusInfo{Status: status.Error, Message: results[0].Error.Error()})
}

func (m *model) stepMachine(id string) error {
	machine, err := m.st.Machine(id)
	if err != nil {
		return err
	}
	switch machine.Life() {
	case state.Dead:
		delete(m.machines, id)
		return machine.Remove()
	case state.Dying:
		// Whatever holds the machine writes to it on leaving.
		return ignore(machine.EnsureDead(),
			stateerrors.HasAssignedUnitsError, stateerrors.HasContainersError, stateerrors.HasAttachmentsError)
	}
	if parent, ok := machine.ParentId(); m.machines[id] || ok && !m.machineReady(parent, task{machineKind, id}) {
		return nil
	}
	if err := m.startMachine(machine); err != nil {
		return err
	}
	m.machines[id] = true
	m.release(task{machineKind, id})
	return nil
}

// machineReady reports whether a machine has started, and otherwise parks the waiter until it does.
func (m *model) machineReady(id string, waiter task) bool {
	if !m.machines[id] {
		m.await(task{machineKind, id}, waiter)
	}
	return m.machines[id]
}

func (m *model) startMachine(machine *state.Machine) error {
	hostname := fmt.Sprintf("juju-%s-%s", m.uuid[len(m.uuid)-6:], strings.ReplaceAll(machine.Id(), "/", "-"))
	// A manual machine comes with its instance and its address.
	if _, err := machine.InstanceId(); errors.Is(err, errors.NotProvisioned) {
		if err := provision(machine, hostname); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	if len(machine.Addresses()) == 0 {
		if err := connect(machine, m.nextAddress()); err != nil {
			return err
		}
	}
	if err := machine.RecordAgentStartInformation(hostname); err != nil {
		return err
	}
	if err := machine.SetInstanceStatus(status.StatusInfo{Status: status.Running, Message: "Running"}); err != nil {
		return err
	}
	return machine.SetStatus(status.StatusInfo{Status: status.Started})
}

// provision gives a machine the hardware that its constraints ask for.
func provision(machine *state.Machine, name string) error {
	wanted, err := machine.Constraints()
	if err != nil {
		return err
	}
	hardware := instance.HardwareCharacteristics{
		Arch:     cmp.Or(wanted.Arch, new(arch.AMD64)),
		CpuCores: wanted.CpuCores,
		Mem:      wanted.Mem,
		RootDisk: wanted.RootDisk,
	}
	if zone, ok := strings.CutPrefix(machine.Placement(), "zone="); ok {
		hardware.AvailabilityZone = &zone
	}
	return machine.SetProvisioned(instance.Id(name), "", "sandbox", &hardware)
}
