package client

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/juju/juju/rpc/params"
)

type noWrites struct{}

func (noWrites) Generation() uint64 { return 0 }

func TestDeletionPoller_oneCallServesEveryWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, calls := time.Now(), 0
		// Object n takes n seconds to go.
		isGone := func(n int) bool { return time.Since(began) >= time.Duration(n)*time.Second }
		poller := newDeletionPoller(noWrites{}, func(_ context.Context, objects []int) ([]error, error) {
			calls++
			failures := make([]error, len(objects))
			for i, n := range objects {
				if isGone(n) {
					failures[i] = &params.Error{Code: params.CodeNotFound, Message: fmt.Sprintf("relation %d not found", n)}
				}
			}
			return failures, nil
		})
		var waiters sync.WaitGroup
		for i := range 100 {
			waiters.Go(func() {
				if err := poller.awaitGone(t.Context(), i%3, "it"); err != nil || !isGone(i%3) {
					t.Errorf("the wait for object %d ended after %v with %v", i%3, time.Since(began), err)
				}
			})
		}
		waiters.Wait()
		if calls > 20 {
			t.Errorf("100 waiters made %d calls", calls)
		}
	})
}

func TestDeletionPoller_onlyTheObjectsOwnAbsenceIsProof(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for want, failures := range map[string][]error{
			"permission denied":            {&params.Error{Code: params.CodeUnauthorized, Message: "permission denied"}},
			"waiting for it to be removed": {&params.Error{Code: params.CodeNotFound, Message: `space with ID "3" not found`}},
			"returned 0 results":           {},
		} {
			poller := newDeletionPoller(noWrites{}, func(context.Context, []int) ([]error, error) { return failures, nil })
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			err := poller.awaitGone(ctx, 1, "it")
			cancel()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	})
}

func TestDeletionPoller_aTimeoutNamesTheObjectAndTheOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		poller := newDeletionPoller(noWrites{}, func(ctx context.Context, _ []int) ([]error, error) {
			if calls++; calls == 1 {
				return []error{nil}, nil
			}
			<-ctx.Done()
			return nil, fmt.Errorf("no address answers: %w", ctx.Err())
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := poller.awaitGone(ctx, 1, "relation 1")
		if !IsUnanswered(err) || !strings.Contains(err.Error(), "waiting for relation 1 to be removed; last "+
			"cause: no address answers") {
			t.Errorf("got %v", err)
		}
	})
}
