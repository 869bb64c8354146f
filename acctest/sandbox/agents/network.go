package agents

import (
	"fmt"
	"net/netip"

	"github.com/juju/juju/core/network"
	"github.com/juju/juju/state"

	"terraform-provider-juju/acctest/sandbox/control"
)

// nextAddress numbers the model's machines, pods and services.
func (m *model) nextAddress() int {
	m.addresses++
	return m.addresses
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
