package canon

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// Subnet returns a CIDR as Juju spells it. One with host bits set is an error.
func Subnet(text string) (string, error) {
	const example = "192.0.2.0/24"
	prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
	switch {
	case text == "":
		return "", nil
	case err != nil:
		return "", invalid("CIDR", text, errors.New(`it must be an address, "/" and a prefix length`), example)
	case prefix != prefix.Masked():
		return "", invalid("CIDR", text, fmt.Errorf("it names a host in the subnet %s", prefix.Masked()), example)
	}
	return prefix.String(), nil
}

// SubnetEqual reports whether a and b are the same subnet.
func SubnetEqual(a, b string) bool { return equalBy(Subnet, a, b) }
