// Package canon parses the values that Juju respells or defaults, and compares them by meaning.
//
// A function named after a kind of value, such as Constraints, returns the canonical form of what
// was written. It adds nothing that the server adds, and maps "" to "". The matching Equal function
// is true for identical text, and otherwise false when either side does not parse. A Satisfied
// function compares what was written with what the server reports.
package canon

import (
	"fmt"
	"slices"
	"strings"
)

// List returns the members of a comma-separated list, sorted and without repeats.
func List(text string) []string {
	return sortedSet(members(text))
}

// ListEqual reports whether two comma-separated lists have the same members.
func ListEqual(a, b string) bool {
	return slices.Equal(List(a), List(b))
}

// members splits a comma-separated list, keeping its order and its repeats.
func members(text string) []string {
	var found []string
	for member := range strings.SplitSeq(text, ",") {
		if member = strings.TrimSpace(member); member != "" {
			found = append(found, member)
		}
	}
	return found
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// equalBy reports whether a and b are the same text or parse to the same value.
func equalBy[T comparable](parse func(string) (T, error), a, b string) bool {
	return equalByFunc(parse, func(x, y T) bool { return x == y }, a, b)
}

// equalByFunc is equalBy for values that need their own comparison.
func equalByFunc[T any](parse func(string) (T, error), same func(x, y T) bool, a, b string) bool {
	if a == b {
		return true
	}
	x, errA := parse(a)
	y, errB := parse(b)
	return errA == nil && errB == nil && same(x, y)
}

// invalid builds the error for text that does not parse and holds no secret.
func invalid(kind, text string, cause error, example string) error {
	return fmt.Errorf("invalid %s %q: %w; a valid example is %q", kind, text, cause, example)
}
