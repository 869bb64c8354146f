package canon

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// ActionArgument turns text into a value of one of an action parameter's JSON Schema types.
// It stays text if the parameter takes a string or declares no type. An error never quotes it.
func ActionArgument(types []string, text string) (any, error) {
	if len(types) == 0 || slices.Contains(types, "string") {
		return text, nil
	}
	var value any
	hasType := func(name string) bool { return hasJSONType(value, name) }
	if json.Unmarshal([]byte(text), &value) == nil && slices.ContainsFunc(types, hasType) {
		return value, nil
	}
	return nil, fmt.Errorf("it must be of type %s, written as in JSON", strings.Join(types, " or "))
}

func hasJSONType(value any, name string) bool {
	switch value := value.(type) {
	case bool:
		return name == "boolean"
	case float64:
		// Juju holds every number as a float, which would round a larger integer.
		exactInteger := value == math.Trunc(value) && math.Abs(value) < 1<<53
		return name == "number" || (name == "integer" && exactInteger)
	case []any:
		return name == "array"
	case map[string]any:
		return name == "object"
	}
	return name == "null"
}
