package client

import (
	"context"
	"slices"
	"sync"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// sharedAge is how long a shared read serves a run that writes nothing. Every
// Terraform command starts a new provider, so nothing carries over to the next plan.
const sharedAge = 30 * time.Second

// recentAge is the same for a reader that does not need this run's writes. It is
// longer, so that a large apply does not keep reading the model that it is growing.
const recentAge = 2 * time.Minute

// promptAnswer is how long a poll may take before its lack of an answer is worth a mention.
const promptAnswer = 2 * time.Second

// writeCounter tells whether anything was written since a read began.
type writeCounter interface{ Generation() uint64 }

// shared lets one call to the controller serve every reader. At most one call is in flight.
type shared[T any] struct {
	writes writeCounter
	fetch  func(context.Context) (T, error)

	mu       sync.Mutex
	last     *reading[T]
	inFlight chan struct{} // closed when the call ends
	outdated bool          // forget came during that call
}

type reading[T any] struct {
	value      T
	began      time.Time
	generation uint64
}

func newShared[T any](writes writeCounter, fetch func(context.Context) (T, error)) *shared[T] {
	return &shared[T]{writes: writes, fetch: fetch}
}

// current returns a value that shows every write that this process has made.
func (s *shared[T]) current(ctx context.Context) (T, error) {
	r, err := s.currentReading(ctx)
	return r.value, err
}

func (s *shared[T]) currentReading(ctx context.Context) (reading[T], error) {
	asked, generation := time.Now(), s.writes.Generation()
	return s.get(ctx, func(r *reading[T]) bool {
		return r.generation >= generation && asked.Sub(r.began) < sharedAge
	})
}

// recent returns a value that may predate this process's own writes.
func (s *shared[T]) recent(ctx context.Context) (T, error) {
	asked := time.Now()
	r, err := s.get(ctx, func(r *reading[T]) bool { return asked.Sub(r.began) < recentAge })
	return r.value, err
}

// forget drops the last value and the one on its way, so that even recent reads again.
func (s *shared[T]) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last, s.outdated = nil, true
}

// fresh returns a value from a call that began after this one.
func (s *shared[T]) fresh(ctx context.Context) (T, error) {
	r, err := s.after(ctx, time.Now())
	return r.value, err
}

func (s *shared[T]) after(ctx context.Context, moment time.Time) (reading[T], error) {
	return s.get(ctx, func(r *reading[T]) bool { return r.began.After(moment) })
}

// containing returns a current value for which has is true or, failing that, a
// fresh one: only a fresh read can prove that something is gone.
func (s *shared[T]) containing(ctx context.Context, has func(T) bool) (T, error) {
	asked := time.Now()
	r, err := s.currentReading(ctx)
	if err == nil && !has(r.value) {
		r, err = s.after(ctx, asked)
	}
	return r.value, err
}

// await polls until check is done. A waiter takes any reading that is newer
// than its last one, so all waiters share their polls.
func (s *shared[T]) await(ctx context.Context, check func(T) (done bool, waitingFor string, err error)) error {
	seen, waitingFor := time.Now(), ""
	return transport.Poll(ctx, func() (done bool, _ string, err error) {
		asked := time.Now()
		r, err := s.after(ctx, seen)
		if err != nil && ctx.Err() != nil && waitingFor != "" && time.Since(asked) < promptAnswer {
			return false, waitingFor, nil // the time ran out during a poll, which is no cause to report
		}
		if err != nil {
			return false, "", err
		}
		seen = r.began
		done, waitingFor, err = check(r.value)
		return done, waitingFor, err
	})
}

func (s *shared[T]) get(ctx context.Context, usable func(*reading[T]) bool) (reading[T], error) {
	for {
		s.mu.Lock()
		if last := s.last; last != nil && usable(last) {
			s.mu.Unlock()
			return *last, nil
		}
		other := s.inFlight
		if other == nil {
			s.inFlight, s.outdated = make(chan struct{}), false
			s.mu.Unlock()
			return s.lead(ctx)
		}
		s.mu.Unlock()

		if !transport.AwaitRead(ctx, other) {
			// With its time over, fetch returns at once with the transport's account of the trouble.
			value, err := s.fetch(ctx)
			return reading[T]{value: value}, err
		}
	}
}

// lead makes the call. A failure is not shared: it may come from the leader's own deadline.
func (s *shared[T]) lead(ctx context.Context) (r reading[T], err error) {
	fetched := false
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if fetched && !s.outdated {
			kept := r
			s.last = &kept
		}
		close(s.inFlight)
		s.inFlight = nil
	}()
	r = reading[T]{began: time.Now(), generation: s.writes.Generation()}
	r.value, err = s.fetch(ctx)
	fetched = err == nil
	return r, err
}

// memo remembers one answer for each key for the whole run. Failures are not remembered.
type memo[V any] struct {
	turns   locks
	answers sync.Map
}

func (m *memo[V]) get(ctx context.Context, key string, fetch func() (V, error)) (V, error) {
	var none V
	release, err := m.turns.take(ctx, key)
	if err != nil {
		return none, err
	}
	defer release()
	if answer, ok := m.answers.Load(key); ok {
		return answer.(V), nil
	}
	answer, err := fetch()
	if err != nil {
		return none, err
	}
	m.answers.Store(key, answer)
	return answer, nil
}

// findIn picks an item of a shared list, or proves with a fresh one that it is gone.
func findIn[T any](ctx context.Context, list *shared[[]T], gone *GoneError, wanted func(T) bool) (none T, err error) {
	all, err := list.containing(ctx, func(all []T) bool { return slices.ContainsFunc(all, wanted) })
	if err != nil {
		return none, err
	}
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], nil
	}
	return none, gone
}
