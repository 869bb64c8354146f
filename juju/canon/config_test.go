package canon_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/juju/juju/environs/config"

	"terraform-provider-juju/juju/canon"
)

func TestOptionEqual(t *testing.T) {
	for _, c := range []struct {
		optionType, a, b string
		want             bool
	}{
		{"float", "2.0", "2", true},
		{"float", "1.10", "1.1", true},
		{"float", "0.25", "0", false},
		{"string", "1.10", "1.1", false},
		{"", "1.10", "1.1", false},
		{"int", "010", "+10", true},
		{"int", "0x10", "16", false},
		{"int", "2.0", "2", false},
		{"int", "", "0", false},
		{"int", "9007199254740993", "9007199254740992", false},
		{"boolean", "True", "1", true},
		{"boolean", "yes", "true", false},
		{"boolean", "true", "false", false},
		{"secret", "coj8mulh8b41e8nv6p90", "secret:coj8mulh8b41e8nv6p90", true},
		{"secret", "secret:a", "secret:b", false},
	} {
		if got := canon.OptionEqual(c.optionType, c.a, c.b); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestCheckOption(t *testing.T) {
	for optionType, values := range map[string]map[string]bool{
		"string":  {"": true, " any\ntext": true},
		"novel":   {"anything": true},
		"int":     {"-3": true, "": false, " 3": false, "1e3": false, "9223372036854775808": false},
		"float":   {"1e3": true, "2": true, "1,5": false, "Inf": false, "-infinity": false, "NaN": false},
		"boolean": {"F": true, "on": false},
		"secret":  {"": true, "secret:coj8mulh8b41e8nv6p90": true, "coj8mulh8b41e8nv6p90": true, "secret:a": false},
	} {
		for value, valid := range values {
			if err := canon.CheckOption(optionType, value); (err == nil) != valid {
				t.Errorf("%s %q: got %v; want valid = %t", optionType, value, err, valid)
			}
		}
	}
}

func TestCheckModelConfig(t *testing.T) {
	for key, values := range map[string]map[string]bool{
		"update-status-hook-interval": {"5m": true, "often": false},
		"automatically-retry-hooks":   {"false": true, "maybe": false},
		"net-bond-reconfigure-delay":  {"17": true, "long": false},
		"logging-config":              {"": true, "<root>=DEBUG": true, "<root>=LOUD": false},
		"default-base":                {"": true, "ubuntu@40.04": true, "jammy": false},
		"logforward-enabled":          {"true": true},
		"container-networking-method": {"fan": true, "bridge": false},
		"a-key-of-the-cloud":          {"anything": true},
	} {
		for value, valid := range values {
			err := canon.CheckModelConfig(key, value)
			if (err == nil) != valid || err != nil && strings.Contains(err.Error(), value) {
				t.Errorf("%s = %q: got %v; want valid = %t, and no error that repeats the value", key, value, err, valid)
			}
		}
	}
}

func decode(t *testing.T, document string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestFormatValue(t *testing.T) {
	for document, want := range map[string]string{
		`null`: "", `true`: "true", `"1.10"`: "1.10", `2.0`: "2", `0.25`: "0.25", `1e-7`: "0.0000001",
		`21000000`: "21000000", `4611686018427387904`: "4611686018427387904",
		`["b", "a&c"]`: `["b","a&c"]`, `{"b": "2", "a": ""}`: "a= b=2", `{}`: "",
		`{"a": "x y"}`: `{"a":"x y"}`, `{"a": 1}`: `{"a":1}`,
	} {
		if got := canon.FormatValue(decode(t, document)); got != want {
			t.Errorf("%s gives %q; want %q", document, got, want)
		}
	}
	if got := canon.FormatValue(json.Number("9007199254740993")); got != "9007199254740993" {
		t.Errorf("an undecoded number gives %q", got)
	}
}

func TestModelConfigTextEqual(t *testing.T) {
	for _, c := range []struct{ key, text, same, different string }{
		{"development", "True", "1", "false"},
		{"num-provision-workers", "16", "0x10", "016"},
		{"update-status-hook-interval", "5m", "300s", "5s"},
		{"max-status-history-size", "5G", "5120M", "5000M"},
		{"default-base", "ubuntu@22.04", "ubuntu@22.04/stable", "ubuntu@24.04"},
		{"resource-tags", "a=1 b=2", " b=2  a=1", "a=2 b=1"},
		{"logging-config", "<root>=INFO;unit=DEBUG", "unit=debug; <root>=info", "<root>=INFO"},
		{"ssh-allow", "0.0.0.0/0,::/0", "::/0,0.0.0.0/0", "::/0"},
		{"juju-no-proxy", "a,b", "b, a", "a"},
		{"agent-stream", "1", "1", "true"},
		{"key-of-a-cloud", "true", "true", "True"},
	} {
		if !canon.ModelConfigTextEqual(c.key, c.text, c.same) || canon.ModelConfigTextEqual(c.key, c.text, c.different) {
			t.Errorf("%+v does not hold", c)
		}
	}
}

func TestModelConfigEqual(t *testing.T) {
	for _, c := range []struct{ key, actual, same, different string }{
		{"key-of-a-cloud", `true`, "True", "false"},
		{"key-of-a-cloud", `"true"`, "true", "True"},
		{"key-of-a-cloud", `1.5`, "1.50", "1"},
		{"key-of-a-cloud", `16`, "0x10", ""},
		{"key-of-a-cloud", `null`, "", "null"},
		{"key-of-a-cloud", `["a", "b"]`, "[a, b]", "[b, a]"},
		{"key-of-a-cloud", `["a", "b"]`, "a, b", "a"},
		{"key-of-a-cloud", `{"a": "1", "b": "2"}`, "b=2 a=1", "a=1"},
		{"key-of-a-cloud", `{"a": 1, "b": "x y"}`, "{b: x y, a: 1}", "{a: 1}"},
		{"resource-tags", `"b=2 a=1"`, "a=1 b=2", "a=1"},
		{"logging-config", `"<root>=INFO"`, "", "<root>=DEBUG"},
		{"logging-config", `"<root>=DEBUG"`, "debug", ""},
	} {
		actual := decode(t, c.actual)
		if !canon.ModelConfigEqual(c.key, c.same, actual) || canon.ModelConfigEqual(c.key, c.different, actual) {
			t.Errorf("%+v does not hold", c)
		}
	}
}

// The controller passes what it is given through config.New, and reports the result as JSON.
func TestModelConfigEqualsWhatJujuMakesOfIt(t *testing.T) {
	t.Setenv("JUJU_LOGGING_CONFIG", "")
	written := map[string]string{
		"name": "prod", "type": "manual", "uuid": "0d8c4f0e-5b0a-4c5e-8a55-3f1f6f0b7c11",
		"development": "T", "num-provision-workers": "010", "net-bond-reconfigure-delay": "20.0",
		"resource-tags": "b=2  a=1", "logging-config": "", "secret-backend": "", "no-proxy": "",
	}
	attributes := map[string]any{}
	for key, text := range written {
		attributes[key] = text
	}
	parsed, err := config.New(config.NoDefaults, attributes)
	if err != nil {
		t.Fatal(err)
	}
	for key, text := range written {
		reported, err := json.Marshal(parsed.AllAttrs()[key])
		if err != nil {
			t.Fatal(err)
		}
		if !canon.ModelConfigEqual(key, text, decode(t, string(reported))) {
			t.Errorf("%s = %q differs from Juju's %s", key, text, reported)
		}
	}
}
