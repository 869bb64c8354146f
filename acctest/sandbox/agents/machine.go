package agents

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
	stateerrors "github.com/juju/juju/state/errors"

	"terraform-provider-juju/acctest/sandbox/control"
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

// connect gives a machine a device in every subnet, so that it is in every space.
func connect(machine *state.Machine, number int) error {
	var devices []state.LinkLayerDeviceArgs
	var addresses []state.LinkLayerDeviceAddress
	for i, cidr := range control.Subnets {
		name := fmt.Sprint("eth", i)
		devices = append(devices, state.LinkLayerDeviceArgs{
			Name: name, Type: network.EthernetDevice, IsUp: true, IsAutoStart: true,
			MACAddress: fmt.Sprintf("00:16:3e:%02x:%02x:%02x", i, byte(number>>8), byte(number)),
		})
		addresses = append(addresses, state.LinkLayerDeviceAddress{
			DeviceName: name, ConfigMethod: network.ConfigDHCP, Origin: network.OriginMachine,
			CIDRAddress: hostIn(cidr, number).String(),
		})
	}
	if err := machine.SetLinkLayerDevices(devices...); err != nil { //nolint:staticcheck // deprecated, but the pinned Juju exports no other way
		return err
	}
	if err := machine.SetDevicesAddresses(addresses...); err != nil { //nolint:staticcheck // deprecated, but the pinned Juju exports no other way
		return err
	}
	return machine.SetProviderAddresses(cloudAddress(control.Subnets[0], number))
}

// hostIn returns a host of a subnet. Numbers wrap around when the subnet is full.
func hostIn(cidr string, number int) netip.Prefix {
	subnet := netip.MustParsePrefix(cidr)
	host := 2 + number%(1<<(32-subnet.Bits())-3)
	octets := subnet.Addr().As4()
	octets[2] |= byte(host >> 8)
	octets[3] |= byte(host)
	return netip.PrefixFrom(netip.AddrFrom4(octets), subnet.Bits())
}

func cloudAddress(cidr string, number int) network.SpaceAddress {
	address := network.NewSpaceAddress(hostIn(cidr, number).Addr().String(), network.WithScope(network.ScopeCloudLocal))
	address.SpaceID = network.AlphaSpaceId
	return address
}

// ignore returns err, unless it is one of the expected ones.
func ignore(err error, expected ...error) error {
	for _, target := range expected {
		if errors.Is(err, target) {
			return nil
		}
	}
	return err
}
