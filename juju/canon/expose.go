package canon

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

const everywhere = "0.0.0.0/0,::/0"

// Exposure holds the comma-separated lists of an expose rule. No endpoints means all of them.
type Exposure struct {
	Endpoints, Spaces, CIDRs string
}

// ExposureEqual reports whether a and b open the same endpoints to the same sources.
// A rule with neither spaces nor CIDRs is open to 0.0.0.0/0 and ::/0.
func ExposureEqual(a, b Exposure) bool {
	return ListEqual(a.Endpoints, b.Endpoints) &&
		ListEqual(a.Spaces, b.Spaces) &&
		CIDRsEqual(a.effectiveCIDRs(), b.effectiveCIDRs())
}

// AddExposure adds the rule for one endpoint, or for all, to a list that has one rule for each group of endpoints with the
// same sources. A rule that is open to everybody names no sources.
func AddExposure(rules []Exposure, rule Exposure) []Exposure {
	if ExposureEqual(rule, Exposure{Endpoints: rule.Endpoints}) {
		rule.CIDRs = ""
	}
	i := slices.IndexFunc(rules, func(r Exposure) bool {
		return r.Endpoints != "" && ListEqual(r.Spaces, rule.Spaces) && ListEqual(r.CIDRs, rule.CIDRs)
	})
	if i < 0 {
		return append(rules, rule)
	}
	rules[i].Endpoints += "," + rule.Endpoints
	return rules
}

func (e Exposure) effectiveCIDRs() string {
	if len(members(e.Spaces)) == 0 && len(members(e.CIDRs)) == 0 {
		return everywhere
	}
	return e.CIDRs
}

// CIDRs returns the networks of a comma-separated list, sorted, without repeats or host bits.
func CIDRs(text string) ([]string, error) {
	var networks []string
	for _, member := range members(text) {
		prefix, err := netip.ParsePrefix(member)
		if err != nil {
			return nil, invalid("CIDR", member, errors.New(`it must be an IP address, "/" and a prefix length that fits it`),
				"192.0.2.0/24")
		}
		networks = append(networks, prefix.Masked().String())
	}
	return sortedSet(networks), nil
}

// CIDRList returns the members of CIDRs joined by commas.
func CIDRList(text string) (string, error) {
	networks, err := CIDRs(text)
	return strings.Join(networks, ","), err
}

// CIDRsEqual reports whether two comma-separated lists name the same networks.
func CIDRsEqual(a, b string) bool {
	return equalByFunc(CIDRs, slices.Equal, a, b)
}
