package client

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// slowSource takes a second to answer with the number of its call.
type slowSource struct{ writes, calls atomic.Uint64 }

func (s *slowSource) Generation() uint64 { return s.writes.Load() }

func (s *slowSource) fetch(ctx context.Context) (uint64, error) {
	call := s.calls.Add(1)
	select {
	case <-time.After(time.Second):
		return call, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func withSharedSource(t *testing.T, test func(*testing.T, *slowSource, *shared[uint64])) {
	synctest.Test(t, func(t *testing.T) {
		source := &slowSource{}
		test(t, source, newShared(source, source.fetch))
	})
}

func expectCall(t *testing.T, read func(context.Context) (uint64, error), want uint64) {
	t.Helper()
	if got, err := read(t.Context()); got != want || err != nil {
		t.Errorf("the reader got the answer to call %d (%v), want call %d", got, err, want)
	}
}

func TestShared_oneCallServesEveryReaderUntilAWriteOrOldAge(t *testing.T) {
	withSharedSource(t, func(t *testing.T, source *slowSource, reads *shared[uint64]) {
		var readers sync.WaitGroup
		for range 10 {
			readers.Go(func() { expectCall(t, reads.current, 1) })
		}
		readers.Wait()
		source.writes.Add(1)
		expectCall(t, reads.recent, 1)
		expectCall(t, reads.current, 2)
		expectCall(t, reads.fresh, 3)
		time.Sleep(sharedAge)
		expectCall(t, reads.recent, 3)
		expectCall(t, reads.current, 4)
		time.Sleep(recentAge)
		expectCall(t, reads.recent, 5)
	})
}

func TestShared_noReaderJoinsACallFromBeforeAWrite(t *testing.T) {
	withSharedSource(t, func(t *testing.T, source *slowSource, reads *shared[uint64]) {
		go expectCall(t, reads.current, 1)
		synctest.Wait()
		source.writes.Add(1)
		expectCall(t, reads.current, 2)
	})
}

func TestShared_onlyAFreshReadProvesAnAbsence(t *testing.T) {
	withSharedSource(t, func(t *testing.T, _ *slowSource, reads *shared[uint64]) {
		containing := func(has bool) func(context.Context) (uint64, error) {
			return func(ctx context.Context) (uint64, error) {
				return reads.containing(ctx, func(uint64) bool { return has })
			}
		}
		expectCall(t, reads.current, 1)
		expectCall(t, containing(true), 1)
		expectCall(t, containing(false), 2)
	})
}

func TestShared_aLeadersTimeoutIsItsOwn(t *testing.T) {
	withSharedSource(t, func(t *testing.T, _ *slowSource, reads *shared[uint64]) {
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go func() {
			if _, err := reads.current(impatient); !IsUnanswered(err) {
				t.Errorf("the leader got %v, want its timeout", err)
			}
		}()
		synctest.Wait()
		expectCall(t, reads.current, 2)
	})
}

func TestShared_forgetAlsoDropsTheCallInFlight(t *testing.T) {
	withSharedSource(t, func(t *testing.T, _ *slowSource, reads *shared[uint64]) {
		var early sync.WaitGroup
		early.Go(func() { expectCall(t, reads.recent, 1) })
		synctest.Wait()
		reads.forget()
		early.Wait()
		expectCall(t, reads.recent, 2)
		expectCall(t, reads.recent, 2)
	})
}
