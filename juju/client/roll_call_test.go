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

func TestRollCall_oneCallServesEveryWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, calls := time.Now(), 0
		// Object n takes n seconds to go.
		isGone := func(n int) bool { return time.Since(began) >= time.Duration(n)*time.Second }
		roll := newRollCall(&slowSource{}, func(_ context.Context, objects []int) ([]*params.Error, error) {
			calls++
			failures := make([]*params.Error, len(objects))
			for i, n := range objects {
				if isGone(n) {
					failures[i] = &params.Error{Code: params.CodeNotFound, Message: "no such object"}
				}
			}
			return failures, nil
		})
		var waiters sync.WaitGroup
		for i := range 100 {
			waiters.Go(func() {
				if err := roll.awaitGone(t.Context(), i%3, "it"); err != nil || !isGone(i%3) {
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

func TestRollCall_onlyNotFoundIsProof(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for want, failures := range map[string][]*params.Error{
			"permission denied": {{Code: params.CodeUnauthorized, Message: "permission denied"}},
			"with 0 results":    {},
		} {
			roll := newRollCall(&slowSource{}, func(context.Context, []int) ([]*params.Error, error) { return failures, nil })
			if err := roll.awaitGone(t.Context(), 1, "it"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	})
}

func TestRollCall_aTimeoutNamesTheObjectAndTheOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		roll := newRollCall(&slowSource{}, func(ctx context.Context, _ []int) ([]*params.Error, error) {
			if calls++; calls == 1 {
				return []*params.Error{nil}, nil
			}
			<-ctx.Done()
			return nil, fmt.Errorf("no address answers: %w", ctx.Err())
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := roll.awaitGone(ctx, 1, "relation 1")
		if !IsUnanswered(err) || !strings.Contains(err.Error(), "waiting for relation 1 to go; last cause: no address answers") {
			t.Errorf("got %v", err)
		}
	})
}
