package canon

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/core/secrets"
)

// optionForms describes each type of charm option that refuses some text.
var optionForms = map[string]string{
	"int":     `a whole number that fits in 64 bits, such as "42"`,
	"float":   `a finite number, such as "0.25"`,
	"boolean": `a boolean, "true" or "false"`,
	"secret":  `a secret's URI, such as "secret:coj8mulh8b41e8nv6p90"`,
}

// OptionEqual reports whether a and b give a charm option of this type the same value.
// A secret's ID equals its URI. Strings and unknown types compare as text.
func OptionEqual(optionType, a, b string) bool {
	return equalBy(func(text string) (any, error) { return parseOption(optionType, text) }, a, b)
}

// CheckOption returns an error if Juju would refuse value for a charm option of this type, or could not read it back.
// The error never repeats the value, which may be a secret.
func CheckOption(optionType, value string) error {
	_, err := parseOption(optionType, value)
	return err
}

// OptionValue returns the number or the boolean that text stands for in an option of this type. Any other text is
// returned as it is, and so is text that does not fit the type, for Juju to refuse.
func OptionValue(optionType, text string) any {
	if value, err := parseOption(optionType, text); err == nil && optionType != "secret" {
		return value
	}
	return text
}

// parseOption takes the controller's two steps: it parses the text, then validates the result.
func parseOption(optionType, text string) (any, error) {
	form, checked := optionForms[optionType]
	if !checked {
		return text, nil
	}
	// Juju's errors quote the value, so they are not wrapped.
	refusal := fmt.Errorf("an option of type %s must be %s", optionType, form)
	if optionType == "secret" && text != "" {
		uri, err := secrets.ParseURI(text)
		if err != nil {
			return nil, refusal
		}
		return uri.String(), nil
	}
	const name = "option"
	config := charm.Config{Options: map[string]charm.Option{name: {Type: optionType}}}
	settings, err := config.ParseSettingsStrings(map[string]string{name: text})
	if err == nil {
		settings, err = config.ValidateSettings(settings)
	}
	// Juju stores "Inf" and "NaN", and from then on cannot put the application's config into JSON.
	if number, _ := settings[name].(float64); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return nil, refusal
	}
	return settings[name], nil
}

// IsBareSecretID reports whether text is a secret's ID and not its URI.
func IsBareSecretID(text string) bool {
	id, err := SecretID(text)
	return err == nil && id == text
}

// FormatValue spells a JSON-decoded config value so that Juju reads it back as the same value.
// A map of plain words becomes "key=value" pairs; other maps and lists become JSON, which Juju's
// CLI reads as YAML.
func FormatValue(v any) string {
	switch value := v.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return formatNumber(value)
	case map[string]any:
		return formatMap(value)
	case map[string]string:
		return formatMap(value)
	case []any, []string:
		return formatJSON(value)
	default:
		return fmt.Sprint(value)
	}
}

func formatNumber(number float64) string {
	if number == math.Trunc(number) {
		// The shortest form of a large whole number pads it with zeros in place of its last digits.
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func formatMap[V any](entries map[string]V) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value, isText := any(entries[key]).(string)
		if !isText || key == "" || strings.Contains(key, "=") || strings.ContainsFunc(key+value, unicode.IsSpace) {
			return formatJSON(entries)
		}
		pairs = append(pairs, key+"="+value)
	}
	return strings.Join(pairs, " ")
}

func formatJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
