package canon

import (
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/juju/juju/environs/config"
	"github.com/juju/loggo"
	"github.com/juju/schema"
	"github.com/juju/utils/v3"
	"github.com/juju/utils/v3/keyvalues"
	"gopkg.in/juju/environschema.v1"
	"gopkg.in/yaml.v3"
)

const loggingConfigKey = "logging-config"

// refilledWhenEmpty holds the values that the controller substitutes when these keys are set to "".
var refilledWhenEmpty = map[string]string{
	loggingConfigKey:        "<root>=INFO",
	config.SecretBackendKey: config.DefaultSecretBackend,
}

// modelConfigFields holds the keys that every model has. A cloud's own keys are not among them.
var modelConfigFields = sync.OnceValues(func() (environschema.Fields, error) { return config.Schema(nil) })

// ModelConfigEqual reports whether setting key to written would leave the model with actual, a
// JSON-decoded value from the controller.
func ModelConfigEqual(key, written string, actual any) bool {
	if ModelConfigTextEqual(key, written, FormatValue(actual)) {
		return true
	}
	switch value := actual.(type) {
	case string:
		filled, refilled := refilledWhenEmpty[key]
		return refilled && written == "" && ModelConfigTextEqual(key, filled, value)
	case bool:
		return equalBy(strconv.ParseBool, written, FormatValue(value))
	case float64, int, int64:
		return equalBy(parseNumber, written, FormatValue(value))
	case map[string]any, map[string]string:
		return equalByFunc(parsePairs, maps.Equal, written, FormatValue(value)) || sameDocument(written, value)
	case []any, []string:
		return sameDocument(written, value) || formatJSON(append([]string{}, members(written)...)) == formatJSON(value)
	default:
		return false
	}
}

// ModelConfigTextEqual reports whether a and b mean the same for key. The keys of a cloud, and
// keys that Juju does not know, compare as text.
func ModelConfigTextEqual(key, a, b string) bool {
	switch key {
	case config.MaxStatusHistoryAge, config.MaxActionResultsAge, config.UpdateStatusHookInterval:
		return equalBy(time.ParseDuration, a, b)
	case config.MaxStatusHistorySize, config.MaxActionResultsSize:
		return equalBy(utils.ParseSize, a, b)
	case config.DefaultBaseKey:
		return BaseEqual(a, b)
	case config.ResourceTagsKey:
		return equalByFunc(parsePairs, maps.Equal, a, b)
	case loggingConfigKey:
		return equalByFunc(loggo.ParseConfigString, maps.Equal, a, b)
	case config.SSHAllowKey, config.SAASIngressAllowKey, config.EgressSubnets:
		return CIDRsEqual(a, b)
	case config.NoProxyKey, config.JujuNoProxyKey, config.AptNoProxyKey,
		config.ModeKey, config.LoggingOutputKey, config.ContainerInheritPropertiesKey:
		return ListEqual(a, b)
	}
	fields, err := modelConfigFields()
	if err != nil {
		return a == b
	}
	switch fields[key].Type {
	case environschema.Tbool:
		return equalBy(strconv.ParseBool, a, b)
	case environschema.Tint:
		return equalBy(func(text string) (any, error) { return schema.ForceInt().Coerce(text, nil) }, a, b)
	default:
		return a == b
	}
}

// CheckModelConfig returns an error if Juju refuses this value for a key of a new model, whatever the other keys hold.
// The error never repeats the value, which may be a secret.
func CheckModelConfig(key, value string) error {
	var err error
	switch {
	case key == config.DefaultBaseKey: // the controller may know newer bases than this program does
		_, err = Base(value)
	case key == config.DefaultSeriesKey, key == config.LogForwardEnabled, strings.HasPrefix(key, "syslog-"):
		// Juju judges the keys of log forwarding together, and some may be inherited.
	case key == config.ContainerNetworkingMethod && value == "fan": // likewise, together with fan-config
	default:
		attributes := map[string]any{config.NameKey: "any", config.TypeKey: "any", config.UUIDKey: utils.UUID{}.String()}
		attributes[key] = value
		_, err = config.New(config.UseDefaults, attributes)
	}
	if err != nil {
		return fmt.Errorf("the controller does not accept this value for the model config key %q", key)
	}
	return nil
}

// parseNumber reads an integer with Go's prefixes first, as Juju does for model config: "010" is 8.
func parseNumber(text string) (float64, error) {
	if whole, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(whole), nil
	}
	return strconv.ParseFloat(text, 64)
}

func parsePairs(text string) (map[string]string, error) {
	return keyvalues.Parse(strings.Fields(text), true)
}

// sameDocument reports whether written is YAML or JSON for value.
func sameDocument(written string, value any) bool {
	return equalByFunc(func(text string) (document any, err error) {
		err = yaml.Unmarshal([]byte(text), &document)
		return document, err
	}, reflect.DeepEqual, written, formatJSON(value))
}

// ModelConfigSynonym returns the other name of a key that Juju stores under one name and accepts under two, or "".
// Resetting either of them resets both.
func ModelConfigSynonym(key string) string {
	return map[string]string{config.DefaultSeriesKey: config.DefaultBaseKey, config.DefaultBaseKey: config.DefaultSeriesKey}[key]
}
