package canon

import "testing"

func TestHideValues(t *testing.T) {
	for _, c := range []struct{ value, message, want string }{
		{"hunter2", `mode: expected bool, got string("hunter2")`, `mode: expected bool, got string((hidden))`},
		{"ab", `invalid value for mode - ab`, `invalid value for mode - (hidden)`},
		{"a\"b\nc", `got "a\"b\nc"`, `got (hidden)`},
		{"192.0.2.0/24, hunter2", `invalid egress subnet: hunter2`, `invalid egress subnet: (hidden)`},
		{"<root>=hunter2", `unknown severity level "HUNTER2"`, `unknown severity level (hidden)`},
		{"5hunter", `unknown unit "hunter" in duration "5hunter"`, `unknown unit (hidden) in duration (hidden)`},
		{"hunter2 and more", "cannot unmarshal !!str `hunter2...` into a map", "cannot unmarshal !!str (hidden) into a map"},
		{"password: *hunter2", "yaml: unknown anchor 'hunter2' referenced", "yaml: unknown anchor (hidden) referenced"},
		{"1", `"mode" cannot be less than 1m`, `"mode" cannot be less than 1m`},
		{"a mode", `"mode" must be "strict"`, `"mode" must be "strict"`},
		{"", `empty "" in mode`, `empty "" in mode`},
	} {
		if got := HideValues(c.message, map[string]string{"mode": c.value}); got != c.want {
			t.Errorf("with the value %q the message is %s, want %s", c.value, got, c.want)
		}
	}
}
