package client

import (
	"testing"
)

func TestPlacementFits(t *testing.T) {
	for _, c := range []struct {
		id, directive string
		want          bool
	}{
		{"3", "", true}, {"3", "zone=a", true}, {"3", "lxd", false},
		{"3/lxd/0", "", false}, {"3/lxd/0", "lxd", true}, {"3/lxd/0", "lxd:3", true},
		{"3/lxd/0", "lxd:30", false}, {"3/lxd/0", "kvm:3", false},
		{"3/kvm/1/lxd/0", "lxd:3/kvm/1", true}, {"3/kvm/1/lxd/0", "lxd:3", false},
	} {
		if got := PlacementFits(c.id, c.directive); got != c.want {
			t.Errorf("PlacementFits(%q, %q) = %v", c.id, c.directive, got)
		}
	}
}
