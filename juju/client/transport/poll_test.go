package transport

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestPollSlowsDownAndSaysWhatItWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gaps []time.Duration
		last := time.Now()
		err := Poll(contextFor(t, 15*time.Minute), func() (bool, string, error) {
			gaps, last = append(gaps, time.Since(last)), time.Now()
			return false, "unit db/0 to go", nil
		})
		wantError(t, err, Interrupted, "timed out after 15m0s", "waiting for unit db/0 to go")
		if gaps[0] != 0 || gaps[1] != 20*time.Millisecond || gaps[len(gaps)-1] != 2*time.Second {
			t.Errorf("gaps start with %v and end with %v", gaps[:2], gaps[len(gaps)-1])
		}
	})
}

func TestPollEndsWhenDoneOrFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		checks := 0
		must(t, Poll(t.Context(), func() (bool, string, error) {
			if checks++; checks == 1 {
				return false, "", Busy(errors.New("not yet"))
			}
			return checks == 3, "", nil
		}))
		if checks != 3 {
			t.Errorf("checked %d times, want 3", checks)
		}
		wantError(t, Poll(t.Context(), func() (bool, string, error) { return false, "", coded("not found", "gone") }), NotFound)
	})
}

func TestPollKeepsItsSubjectWhenTheCheckIsCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, waitingFor := contextFor(t, time.Minute), "machine 0"
		err := Poll(ctx, func() (bool, string, error) {
			if first := waitingFor; first != "" {
				waitingFor = ""
				return false, first, nil
			}
			<-ctx.Done()
			return false, "", ctx.Err()
		})
		wantError(t, err, Interrupted, "after 1m0s", "waiting for machine 0")
	})
}
