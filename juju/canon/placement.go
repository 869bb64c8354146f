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

// PlacementEqual reports whether a and b hold the same directives, as often each, in any order.
func PlacementEqual(a, b string) bool {
	return equalByFunc(Placement, func(x, y []string) bool {
		slices.Sort(x)
		slices.Sort(y)
		return slices.Equal(x, y)
	}, a, b)
}
