package readcache

import (
	"context"
	"errors"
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

func withCache(t *testing.T, test func(*testing.T, *slowSource, *Cache[uint64])) {
	synctest.Test(t, func(t *testing.T) {
		source := &slowSource{}
		test(t, source, New(source, source.fetch))
	})
}

func expectCall(t *testing.T, read func(context.Context) (uint64, error), want uint64) {
	t.Helper()
	if got, err := read(t.Context()); got != want || err != nil {
		t.Errorf("the reader got the answer to call %d (%v), want call %d", got, err, want)
	}
}

func TestCache_oneCallServesEveryReaderUntilAWriteOrOldAge(t *testing.T) {
	withCache(t, func(t *testing.T, source *slowSource, reads *Cache[uint64]) {
		var readers sync.WaitGroup
		for range 10 {
			readers.Go(func() { expectCall(t, reads.Current, 1) })
		}
		readers.Wait()
		source.writes.Add(1)
		expectCall(t, reads.Recent, 1)
		expectCall(t, reads.Current, 2)
		expectCall(t, reads.Fresh, 3)
		time.Sleep(MaxAge)
		expectCall(t, reads.Recent, 3)
		expectCall(t, reads.Current, 4)
		time.Sleep(recentAge)
		expectCall(t, reads.Recent, 5)
	})
}

func TestCache_noReaderJoinsACallFromBeforeAWrite(t *testing.T) {
	withCache(t, func(t *testing.T, source *slowSource, reads *Cache[uint64]) {
		go expectCall(t, reads.Current, 1)
		synctest.Wait()
		source.writes.Add(1)
		expectCall(t, reads.Current, 2)
	})
}

func TestCache_onlyAFreshReadProvesAnAbsence(t *testing.T) {
	withCache(t, func(t *testing.T, _ *slowSource, reads *Cache[uint64]) {
		containing := func(has bool) func(context.Context) (uint64, error) {
			return func(ctx context.Context) (uint64, error) {
				return reads.Containing(ctx, func(uint64) bool { return has })
			}
		}
		expectCall(t, reads.Current, 1)
		expectCall(t, containing(true), 1)
		expectCall(t, containing(false), 2)
	})
}

func TestCache_aLeadersTimeoutIsItsOwn(t *testing.T) {
	withCache(t, func(t *testing.T, _ *slowSource, reads *Cache[uint64]) {
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		go func() {
			if _, err := reads.Current(impatient); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("the leader got %v, want its timeout", err)
			}
		}()
		synctest.Wait()
		expectCall(t, reads.Current, 2)
	})
}

func TestCache_forgetAlsoDropsTheCallInFlight(t *testing.T) {
	withCache(t, func(t *testing.T, _ *slowSource, reads *Cache[uint64]) {
		var early sync.WaitGroup
		early.Go(func() { expectCall(t, reads.Recent, 1) })
		synctest.Wait()
		reads.Forget()
		early.Wait()
		expectCall(t, reads.Recent, 2)
		expectCall(t, reads.Recent, 2)
	})
}
