// Package readcache lets one call to the controller serve every resource that needs the same data.
package readcache

import (
	"context"
	"sync"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// MaxAge is how long Current uses a value when nothing is written. Every Terraform command starts a new provider, so
// nothing carries over to the next plan.
const MaxAge = 30 * time.Second

// recentAge is how long Recent uses a value. It is longer than MaxAge, so that a large apply does not keep reading the
// model that it is adding to.
const recentAge = 2 * time.Minute

// promptAnswer is how long a poll must have gone unanswered for a timeout error to blame the controller.
const promptAnswer = 2 * time.Second

// WriteCounter tells whether anything was written since a read began.
type WriteCounter interface{ Generation() uint64 }

// Cache lets one call to the controller serve every reader. At most one call is in flight.
type Cache[T any] struct {
	writes WriteCounter
	fetch  func(context.Context) (T, error)

	mu       sync.Mutex
	last     *reading[T]
	inFlight chan struct{} // closed when the call ends
	outdated bool          // Forget was called during that call
}

type reading[T any] struct {
	value      T
	began      time.Time
	generation uint64
}

// New returns a cache that calls fetch when it has no usable value.
func New[T any](writes WriteCounter, fetch func(context.Context) (T, error)) *Cache[T] {
	return &Cache[T]{writes: writes, fetch: fetch}
}

// Current returns a value that shows every write that this process has made.
func (c *Cache[T]) Current(ctx context.Context) (T, error) {
	r, err := c.currentReading(ctx)
	return r.value, err
}

func (c *Cache[T]) currentReading(ctx context.Context) (reading[T], error) {
	asked, generation := time.Now(), c.writes.Generation()
	return c.get(ctx, func(r *reading[T]) bool {
		return r.generation >= generation && asked.Sub(r.began) < MaxAge
	})
}

// Recent returns a value that may predate this process's own writes.
func (c *Cache[T]) Recent(ctx context.Context) (T, error) { return c.Within(ctx, recentAge) }

// Within is Recent with a limit of the caller's own. With a limit of zero it is Fresh.
func (c *Cache[T]) Within(ctx context.Context, maxAge time.Duration) (T, error) {
	r, err := c.after(ctx, time.Now().Add(-maxAge))
	return r.value, err
}

// Forget drops the last value and the one on its way, so that even Recent reads again.
func (c *Cache[T]) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.outdated = nil, true
}

// Fresh returns a value from a call that began after this one.
func (c *Cache[T]) Fresh(ctx context.Context) (T, error) {
	r, err := c.after(ctx, time.Now())
	return r.value, err
}

func (c *Cache[T]) after(ctx context.Context, moment time.Time) (reading[T], error) {
	return c.get(ctx, func(r *reading[T]) bool { return r.began.After(moment) })
}

// Containing returns the Current value if has is true for it, and otherwise a fresh one. Only a fresh read can prove
// that something is gone.
func (c *Cache[T]) Containing(ctx context.Context, has func(T) bool) (T, error) {
	asked := time.Now()
	r, err := c.currentReading(ctx)
	if err == nil && !has(r.value) {
		r, err = c.after(ctx, asked)
	}
	return r.value, err
}

// Await polls until check is done. A waiter accepts any value that is newer than the last one it saw, so all waiters
// share their polls.
func (c *Cache[T]) Await(ctx context.Context, check func(T) (done bool, waitingFor string, err error)) error {
	seen, waitingFor := time.Now(), ""
	return transport.Poll(ctx, func() (done bool, _ string, err error) {
		asked := time.Now()
		r, err := c.after(ctx, seen)
		endedMidPoll := err != nil && ctx.Err() != nil && time.Since(asked) < promptAnswer
		if endedMidPoll && waitingFor != "" {
			return false, waitingFor, nil // report what was awaited, since the controller is not at fault
		}
		if err != nil {
			return false, "", err
		}
		seen = r.began
		done, waitingFor, err = check(r.value)
		return done, waitingFor, err
	})
}

func (c *Cache[T]) get(ctx context.Context, usable func(*reading[T]) bool) (reading[T], error) {
	for {
		c.mu.Lock()
		if last := c.last; last != nil && usable(last) {
			c.mu.Unlock()
			return *last, nil
		}
		other := c.inFlight
		if other == nil {
			c.inFlight, c.outdated = make(chan struct{}), false
			c.mu.Unlock()
			return c.lead(ctx)
		}
		c.mu.Unlock()

		if !transport.AwaitRead(ctx, other) {
			// The time is up, so fetch fails at once, with the transport's description of why the controller has not
			// answered.
			value, err := c.fetch(ctx)
			return reading[T]{value: value}, err
		}
	}
}

// lead makes the call that other readers wait for. They do not get its error, which may come from this caller's own
// deadline.
func (c *Cache[T]) lead(ctx context.Context) (r reading[T], err error) {
	fetched := false
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if fetched && !c.outdated {
			kept := r
			c.last = &kept
		}
		close(c.inFlight)
		c.inFlight = nil
	}()
	r = reading[T]{began: time.Now(), generation: c.writes.Generation()}
	r.value, err = c.fetch(ctx)
	fetched = err == nil
	return r, err
}
