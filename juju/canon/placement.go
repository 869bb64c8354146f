package canon

import (
	"errors"
	"slices"
	"strings"

	"github.com/juju/juju/core/instance"
)

// Placement returns comma-separated placement directives in their written order, repeats included.
// As in Juju's CLI, a directive with no scope, such as "zone=a", is left for the cloud to judge.
func Placement(text string) ([]string, error) {
	directives := members(text)
	for _, directive := range directives {
		_, err := instance.ParsePlacement(directive)
		forCloud := errors.Is(err, instance.ErrPlacementScopeMissing) && !strings.HasPrefix(directive, ":")
		if err != nil && !forCloud {
			return nil, invalid("placement", directive, err, "0,lxd:1,zone=a")
		}
	}
	return directives, nil
}

// MachinePlacement returns an error unless the text is one directive that says where to put a new machine.
func MachinePlacement(text string) error {
	placement, err := instance.ParsePlacement(strings.TrimSpace(text))
	switch {
	case errors.Is(err, instance.ErrPlacementScopeMissing) && !strings.HasPrefix(strings.TrimSpace(text), ":"):
		return nil
	case err != nil:
		return invalid("placement", text, err, "lxd:0")
	case placement != nil && placement.Scope == instance.MachineScope:
		return invalid("placement", text, errors.New("a new machine cannot be placed on another machine, unless it is a "+
			"container"), "lxd:0")
	}
	return nil
}

// PlacementEqual reports whether a and b hold the same directives, as often each, in any order.
func PlacementEqual(a, b string) bool {
	return equalByFunc(Placement, func(x, y []string) bool {
		slices.Sort(x)
		slices.Sort(y)
		return slices.Equal(x, y)
	}, a, b)
}
