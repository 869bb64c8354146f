package client

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/juju/juju/rpc/params"
)

func TestWhileCharmIsDeleted(t *testing.T) {
	deleted := &params.Error{Code: params.CodeNotFound, Message: `charm "ch:amd64/db-3" not found`}
	for name, c := range map[string]struct {
		attemptTakes time.Duration
		failures     int
		mayRepeat    bool
		wantAttempts int
		wantError    bool
	}{
		"a quick attempt":           {time.Second, 1, true, 2, false},
		"a slow first attempt":      {10 * defaultRetryWindow, 1, true, 2, false},
		"a charm that never stays":  {defaultRetryWindow, 100, true, 2, true},
		"a change that took effect": {time.Second, 1, false, 1, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			err := whileCharmIsDeleted(t.Context(), func() (bool, error) {
				time.Sleep(c.attemptTakes)
				if attempts++; attempts <= c.failures {
					return c.mayRepeat, deleted
				}
				return c.mayRepeat, nil
			})
			if attempts != c.wantAttempts || (err != nil) != c.wantError {
				t.Errorf("%s: %d attempts gave the error %v, want %d attempts and an error: %v",
					name, attempts, err, c.wantAttempts, c.wantError)
			}
		})
	}
}
