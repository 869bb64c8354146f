package canon

import (
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that name is most likely a misspelling of, or "" if none is near.
// Case is ignored, and a tie goes to the first in alphabetical order.
func Nearest(name string, candidates []string) string {
	// Two edits cover a pair of swapped letters, but must leave something of a short name.
	length := utf8.RuneCountInString(name)
	limit := min(max(2, length/3), length/2)

	nearest, least := "", limit+1
	for _, candidate := range sortedSet(candidates) {
		if candidate == name {
			return candidate
		}
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}
