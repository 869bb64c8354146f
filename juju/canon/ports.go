package canon

import (
	"fmt"
	"strings"

	"github.com/juju/juju/core/network"
)

const portsExample = "80/tcp,8000-8010/udp,icmp"

// Ports returns the members of PortList joined by commas.
func Ports(text string) (string, error) {
	list, err := PortList(text)
	return strings.Join(list, ","), err
}

// PortsEqual reports whether a and b list the same ranges. "80-81" and "80,81" differ, since Juju
// closes a range only as it was opened.
func PortsEqual(a, b string) bool {
	return equalBy(Ports, a, b)
}

// PortList returns each port or range as Juju prints it, ordered by protocol and then by number.
// Repeats are dropped. Ranges that overlap are an error, as Juju refuses to open them.
func PortList(text string) ([]string, error) {
	var ranges []network.PortRange
	for _, member := range members(text) {
		portRange, err := network.ParsePortRange(strings.ToLower(member))
		if err != nil {
			return nil, invalid("ports", text, err, portsExample)
		}
		ranges = append(ranges, portRange)
	}
	ranges = network.UniquePortRanges(ranges)
	network.SortPortRanges(ranges)

	var list []string
	for i, portRange := range ranges {
		if i > 0 && ranges[i-1].ConflictsWith(portRange) {
			return nil, invalid("ports", text, fmt.Errorf("%s overlaps %s", ranges[i-1], portRange), portsExample)
		}
		list = append(list, portRange.String())
	}
	return list, nil
}
