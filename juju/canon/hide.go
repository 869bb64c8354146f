package canon

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const hidden = "(hidden)"

// quotedPattern matches what Go's %q prints, and the start of a value or the name of an anchor as a YAML parser shows them.
var quotedPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|'[\w-]+'`)

// HideValues takes a map's values out of the message that refuses one of them, and leaves the keys.
// Juju's parsers may show a whole value, one member of a list, or in quotes any part of it.
func HideValues(message string, values map[string]string) string {
	message = quotedPattern.ReplaceAllStringFunc(message, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if quoted[0] == '\'' {
			text, err = strings.Trim(quoted, "'"), nil
		}
		if _, isKey := values[text]; err != nil || isKey {
			return quoted
		}
		part := strings.ToLower(strings.TrimSuffix(text, "..."))
		for _, value := range values {
			if part != "" && strings.Contains(strings.ToLower(value), part) {
				return hidden
			}
		}
		return quoted
	})
	var parts []string
	for _, value := range values {
		parts = append(append(parts, strings.TrimSpace(value)), members(value)...)
	}
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	for _, part := range parts {
		if part != "" {
			message = hideWord(message, part)
		}
	}
	return message
}

// hideWord leaves alone a longer word that only contains this one, so that the value "1" does not garble "1m".
func hideWord(message, word string) string {
	var result strings.Builder
	for at := 0; at < len(message); {
		end := at + len(word)
		if strings.HasPrefix(message[at:], word) && !isWordByte(message, at-1) && !isWordByte(message, end) {
			result.WriteString(hidden)
			at = end
		} else {
			result.WriteByte(message[at])
			at++
		}
	}
	return result.String()
}

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-'
}
