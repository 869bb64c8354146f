package canon

import (
	"fmt"
	"net/netip"
	"slices"
)

// IPCondition returns an error unless text is a CIDR, "public", "private" or "any".
func IPCondition(text string) error {
	if _, err := netip.ParsePrefix(text); err != nil && !slices.Contains([]string{"public", "private", "any"}, text) {
		return fmt.Errorf(`%q is not "public", "private", "any" or a CIDR such as 10.0.0.0/24`, text)
	}
	return nil
}

// MatchIPAddresses gives each condition in turn the first address that meets it and that no earlier one has taken.
// It stops at the first condition that gets none, and returns that as unmet.
func MatchIPAddresses(addresses, conditions []string) (matched []string, unmet string) {
	for _, condition := range conditions {
		i := slices.IndexFunc(addresses, func(address string) bool {
			return !slices.Contains(matched, address) && meetsIPCondition(address, condition)
		})
		if i < 0 {
			return nil, condition
		}
		matched = append(matched, addresses[i])
	}
	return matched, ""
}

func meetsIPCondition(address, condition string) bool {
	ip, err := netip.ParseAddr(address)
	if err != nil { // some clouds report a host name among the addresses
		return false
	}
	if subnet, err := netip.ParsePrefix(condition); err == nil {
		return subnet.Contains(ip)
	}
	private := ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast()
	return condition == "any" || private == (condition == "private")
}
