package canon

import (
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/juju/juju/core/constraints"
)

const constraintsExample = "cores=2 mem=4G root-disk=20G"

// Constraints returns constraints as Juju prints them, with the members of each list sorted.
func Constraints(text string) (string, error) {
	value, err := parseConstraints(text)
	return value.String(), err
}

// ConstraintsEqual reports whether a and b set the same constraints, arch included.
func ConstraintsEqual(a, b string) bool {
	return equalBy(Constraints, a, b)
}

// ConstraintsSatisfied is ConstraintsEqual, except that an arch that wanted omits matches any.
func ConstraintsSatisfied(wanted, actual string) bool {
	return equalByFunc(parseConstraints, func(want, have constraints.Value) bool {
		if !want.HasArch() {
			want.Arch = have.Arch
		}
		return want.String() == have.String()
	}, wanted, actual)
}

// MachineConstraintsSatisfied reports whether a machine asked for with wanted could have ended up
// with actual in a model whose constraints are model. Any of the model's constraints may be missing:
// Juju merges none in after a placement directive, and none that conflicts with a wanted one.
func MachineConstraintsSatisfied(wanted, actual, model string) bool {
	inherited, err := parseConstraints(model)
	if err != nil {
		return ConstraintsSatisfied(wanted, actual)
	}
	return equalByFunc(parseConstraints, func(want, have constraints.Value) bool {
		if !want.HasArch() {
			want.Arch = have.Arch
		}
		if have.Container == nil {
			want.Container = nil // Juju clears it on a machine.
		}
		expected, found := constraintsByKey(want), constraintsByKey(have)
		for key, value := range constraintsByKey(inherited) {
			_, written := expected[key]
			if _, merged := found[key]; merged && !written {
				expected[key] = value
			}
		}
		return maps.Equal(expected, found)
	}, wanted, actual)
}

// ConstraintsArch returns the arch constraint, or "" if there is none or text does not parse.
func ConstraintsArch(text string) string {
	value, err := parseConstraints(text)
	if err != nil || !value.HasArch() {
		return ""
	}
	return *value.Arch
}

// ConstraintsWithArch returns the canonical constraints, with arch added if text names none.
// Text that does not parse is returned as it is.
func ConstraintsWithArch(text, arch string) string {
	value, err := parseConstraints(text)
	if err != nil {
		return text
	}
	if arch != "" && !value.HasArch() {
		value.Arch = &arch
	}
	return value.String()
}

// ConstraintsWithoutArch returns the canonical constraints less their arch.
// Text that does not parse is returned as it is.
func ConstraintsWithoutArch(text string) string {
	value, err := parseConstraints(text)
	if err != nil {
		return text
	}
	value.Arch = nil
	return value.String()
}

func parseConstraints(text string) (constraints.Value, error) {
	value, err := constraints.Parse(text)
	if err == nil {
		for _, list := range []*[]string{value.Tags, value.Spaces, value.Zones} {
			if list != nil {
				*list = append([]string{}, List(strings.Join(*list, ","))...)
			}
		}
		err = checkConstraints(value)
	}
	if err != nil {
		return constraints.Value{}, invalid("constraints", text, err, constraintsExample)
	}
	return value, nil
}

// checkConstraints refuses what Juju's parser lets through but Juju cannot keep.
func checkConstraints(value constraints.Value) error {
	if overflows(value.Mem) || overflows(value.RootDisk) {
		return errSizeTooLarge
	}
	if reread, err := constraints.Parse(value.String()); err != nil || !reflect.DeepEqual(reread, value) {
		return errors.New("a value ends in a backslash, which would escape the space after it")
	}
	return nil
}

// constraintsByKey splits printed constraints, in which a space inside a value is escaped.
func constraintsByKey(value constraints.Value) map[string]string {
	byKey := map[string]string{}
	for pair := range strings.SplitSeq(strings.ReplaceAll(value.String(), `\ `, "\x00"), " ") {
		if key, text, ok := strings.Cut(pair, "="); ok {
			byKey[key] = text
		}
	}
	return byKey
}
