package client

import (
	"slices"
)

// Layout says how many units an application should have, and where.
type Layout struct {
	Count int
	// Placement has a directive for each of the first units.
	Placement []string
	// Expendable names units to remove before any other.
	Expendable []string
	// Kubernetes always removes the newest units, whatever Expendable says and whichever leads.
	Kubernetes bool
}

// Rearrange returns the placement directives of the units to add ("" for anywhere) and the units to remove. A unit that
// matches a directive stays. Of the others, those in Expendable go first, then the newest, and the leader last.
func (l Layout) Rearrange(units []Unit) (add []string, remove []Unit) {
	spare := slices.Clone(units)
	slices.SortStableFunc(spare, func(a, b Unit) int { return l.keepPriority(b) - l.keepPriority(a) })

	directives := slices.Clone(l.Placement[:min(len(l.Placement), l.Count)])
	// Specific directives are matched first. Otherwise "lxd" could take the only unit that matches "lxd:1".
	slices.SortStableFunc(directives, func(a, b string) int { return placementKind(a) - placementKind(b) })
	directives = append(directives, make([]string, l.Count-len(directives))...)
	for _, directive := range directives {
		if i := slices.IndexFunc(spare, func(u Unit) bool { return placedAt(u, directive) }); i >= 0 {
			spare = slices.Delete(spare, i, i+1)
		} else {
			add = append(add, directive)
		}
	}
	return add, spare
}

// Holds reports whether the units already are as the layout says.
func (l Layout) Holds(units []Unit) bool {
	add, remove := l.Rearrange(units)
	return len(add) == 0 && len(remove) == 0
}

func (l Layout) keepPriority(u Unit) int {
	switch {
	case l.Kubernetes:
	case slices.Contains(l.Expendable, u.Name):
		return -1
	case u.Leader:
		return 1
	}
	return 0
}
