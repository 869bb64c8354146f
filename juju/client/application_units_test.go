package client

import (
	"slices"
	"testing"
)

func TestLayout_rearrange(t *testing.T) {
	units := []Unit{
		{Name: "db/0", Machine: "1/lxd/0"}, {Name: "db/1", Machine: "10"}, {Name: "db/2", Machine: "2/lxd/0"},
		{Name: "db/3", Machine: "1", Leader: true},
	}
	for name, c := range map[string]struct {
		layout      Layout
		add, remove []string
	}{
		"as it is":                    {layout: Layout{Count: 4}},
		"more":                        {layout: Layout{Count: 6}, add: []string{"", ""}},
		"the newest go, not a leader": {layout: Layout{Count: 2}, remove: []string{"db/1", "db/2"}},
		"none":                        {layout: Layout{Placement: []string{"1"}}, remove: []string{"db/0", "db/1", "db/2", "db/3"}},
		"the expendable go first":     {layout: Layout{Count: 2, Expendable: []string{"db/3", "db/0"}}, remove: []string{"db/0", "db/3"}},
		"a named machine keeps its": {
			layout: Layout{Count: 1, Placement: []string{"10"}, Expendable: []string{"db/1"}},
			remove: []string{"db/0", "db/2", "db/3"},
		},
		"a move": {
			layout: Layout{Count: 4, Placement: []string{"1", "7", "lxd:1", "lxd:2"}}, add: []string{"7"}, remove: []string{"db/1"},
		},
		"exact directives go first": {layout: Layout{Count: 4, Placement: []string{"zone=a", "lxd", "lxd:1", "1"}}},
		"two on one machine":        {layout: Layout{Count: 5, Placement: []string{"1", "1"}}, add: []string{"1"}},
		"another kind of container": {layout: Layout{Count: 5, Placement: []string{"kvm:1"}}, add: []string{"kvm:1"}},
	} {
		add, gone := c.layout.Rearrange(units)
		var remove []string
		for _, unit := range gone {
			remove = append(remove, unit.Name)
		}
		slices.Sort(remove)
		if !slices.Equal(add, c.add) || !slices.Equal(remove, c.remove) {
			t.Errorf("%s: it adds %q and removes %q, want %q and %q", name, add, remove, c.add, c.remove)
		}
	}
}
