package canon

import (
	"slices"
	"testing"
)

func TestMatchIPAddresses(t *testing.T) {
	addresses := []string{"host.example.test", "10.0.0.5", "203.0.113.9", "192.168.1.4", "fd00::4"}
	for _, test := range []struct {
		conditions, matched []string
		unmet               string
	}{
		{[]string{"public", "any"}, []string{"203.0.113.9", "10.0.0.5"}, ""},
		{[]string{"192.168.0.0/16", "private", "private"}, []string{"192.168.1.4", "10.0.0.5", "fd00::4"}, ""},
		{[]string{"any", "10.0.0.0/8"}, nil, "10.0.0.0/8"},
		{[]string{"public", "public"}, nil, "public"},
	} {
		if matched, unmet := MatchIPAddresses(addresses, test.conditions); !slices.Equal(matched, test.matched) || unmet != test.unmet {
			t.Errorf("%q matched %q and left %q, want %q and %q", test.conditions, matched, unmet, test.matched, test.unmet)
		}
	}
}

func TestCompareAgentVersions(t *testing.T) {
	for _, test := range []struct {
		written, actual string
		order           int
	}{
		{"3.6.9", "3.6.12", -1}, {"3.6.12", "3.6.12.1", 0}, {"3.6.12.2", "3.6.12.1", 1}, {"4.0.0", "4.0-beta7", 1},
	} {
		if order, ok := CompareAgentVersions(test.written, test.actual); !ok || order != test.order {
			t.Errorf("%s against %s is %d (%t), want %d", test.written, test.actual, order, ok, test.order)
		}
	}
	if AgentVersionSatisfied("", "") || AgentVersion("3.6") == nil {
		t.Error("text that is no version passes for one")
	}
}

func TestTokenRotateInterval(t *testing.T) {
	for text, valid := range map[string]bool{"": true, "0": true, "1h": true, "59m": false, "-2h": false, "2d": false} {
		if _, err := TokenRotateInterval(text); (err == nil) != valid {
			t.Errorf("%q: %v", text, err)
		}
	}
}
