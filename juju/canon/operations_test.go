package canon

import (
	"reflect"
	"strings"
	"testing"
)

func TestSubnet(t *testing.T) {
	for text, want := range map[string]string{"": "", " 192.0.2.0/24": "192.0.2.0/24", "2001:DB8:0::/32": "2001:db8::/32"} {
		if got, err := Subnet(text); got != want || err != nil {
			t.Errorf("Subnet(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"192.0.2.7/24": "a host in the subnet 192.0.2.0/24", "192.0.2.0": "prefix length", " ": "prefix length",
	} {
		if _, err := Subnet(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Subnet(%q) fails with %v; want %q", text, err, want)
		}
	}
}

func TestActionArgument(t *testing.T) {
	for _, c := range []struct {
		types, text string
		want        any // nil for an error
	}{
		{"", "007", "007"},
		{"string", "true", "true"},
		{"integer string", "3", "3"},
		{"integer", "3", 3.0},
		{"integer", "3.5", nil},
		{"integer", "9007199254740993", nil},
		{"number", "3.5", 3.5},
		{"number", "hunter2", nil},
		{"boolean null", "false", false},
		{"boolean", "1", nil},
		{"array", `["a"]`, []any{"a"}},
		{"object", `{"a":1}`, map[string]any{"a": 1.0}},
		{"object", "null", nil},
	} {
		got, err := ActionArgument(strings.Fields(c.types), c.text)
		if !reflect.DeepEqual(got, c.want) || (err != nil) != (c.want == nil) || err != nil && strings.Contains(err.Error(), c.text) {
			t.Errorf("ActionArgument(%q, %q) = %#v, %v; want %#v", c.types, c.text, got, err, c.want)
		}
	}
}
