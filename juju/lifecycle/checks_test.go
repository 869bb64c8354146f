package lifecycle

import (
	"testing"
	"time"
)

func TestCheckTimeout(t *testing.T) {
	for written, want := range map[string]struct {
		timeout time.Duration
		valid   bool
	}{
		"": {5 * time.Second, true}, "20": {20 * time.Second, true}, "2m": {2 * time.Minute, true}, "0": {5 * time.Second, false},
	} {
		t.Setenv(checkTimeoutVariable, written)
		if got, err := checkTimeout(); got != want.timeout || (err == nil) != want.valid {
			t.Errorf("%q gives %v and the error %v, want %+v", written, got, err, want)
		}
	}
}
