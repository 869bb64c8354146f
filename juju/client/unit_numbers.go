package client

import (
	"slices"
	"strconv"
)

// UnitNumbers returns the numbers of an application's living units, which are given oldest first.
//
// On Kubernetes units follow their pods, long after Juju has accepted a scale. So there the numbers are
// those that the application has at that scale: the newest pods go first, and new ones take the lowest free numbers.
func (m ModelIdentity) UnitNumbers(units []Unit, scale int) []string {
	if !m.Kubernetes() {
		scale = len(units)
	}
	var numbers []string
	for _, unit := range units[:min(scale, len(units))] {
		numbers = append(numbers, strconv.Itoa(unit.number()))
	}
	for next := 0; len(numbers) < scale; next++ {
		if number := strconv.Itoa(next); !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
