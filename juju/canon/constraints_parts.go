package canon

import (
	"slices"
	"strings"

	"github.com/juju/juju/core/constraints"
)

// ConstraintsBeyond returns the constraints in text that inherited does not have with the same value.
// Text that does not parse is returned as it is.
func ConstraintsBeyond(text, inherited string) string {
	value, err := parseConstraints(text)
	if err != nil {
		return text
	}
	others, _ := parseConstraints(inherited) // if it does not parse, nothing is inherited
	given := constraintsByKey(others)
	var own []string
	for key, text := range constraintsByKey(value) {
		if same, found := given[key]; !found || same != text {
			own = append(own, key+"="+strings.ReplaceAll(text, "\x00", `\ `))
		}
	}
	if value, err = constraints.Parse(own...); err != nil {
		return text
	}
	return value.String()
}

// ConstraintsSpaces lists the spaces that constraints ask for or rule out.
func ConstraintsSpaces(text string) []string {
	value, _ := parseConstraints(text) // text that does not parse names none
	return sortedSet(slices.Concat(value.IncludeSpaces(), value.ExcludeSpaces()))
}

// ConstraintsWithSpaces returns the canonical constraints, asking for these spaces too.
// Text that does not parse is returned as it is.
func ConstraintsWithSpaces(text string, spaces []string) string {
	value, err := parseConstraints(text)
	if err != nil {
		return text
	}
	if value.Spaces != nil {
		spaces = slices.Concat(spaces, *value.Spaces)
	}
	if spaces = List(strings.Join(spaces, ",")); len(spaces) > 0 {
		value.Spaces = &spaces
	}
	return value.String()
}

// Spaces lists the spaces that the bindings name.
func (b Bindings) Spaces() (spaces []string) {
	for _, space := range b {
		if space != "" {
			spaces = append(spaces, space)
		}
	}
	return sortedSet(spaces)
}

// ConstraintsRemoved lists those of the keys that have a value in before and none in after.
func ConstraintsRemoved(before, after string, keys ...string) []string {
	had, _ := parseConstraints(before) // text that does not parse has none
	has, _ := parseConstraints(after)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return constraintsByKey(had)[key] == "" || constraintsByKey(has)[key] != ""
	})
}
