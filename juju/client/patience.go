package client

import (
	"context"
	"errors"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// patience bounds the wait for something that another resource of the same run
// may be about to supply, but that may just as well be a mistake.
type patience struct{ until time.Time }

// shortWhile is how long a plain name may wait for the object that it refers to.
const shortWhile = 30 * time.Second

func newPatience() patience { return patience{time.Now().Add(shortWhile)} }

func (p patience) over() bool { return time.Now().After(p.until) }

// retry marks err to be tried again while patience lasts.
func (p patience) retry(err error) error {
	if p.over() {
		return err
	}
	return transport.Busy(err)
}

// LastLook returns a context for finding out what an operation left behind
// after its own context has ended. It is short after an interrupt, since a
// person is waiting.
func LastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := 5 * time.Second
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = 1500 * time.Millisecond
	}
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// landed reports whether a request that was cut off took effect after all. It
// looks several times, because the controller may still be working on it.
func landed(ctx context.Context, exists func(context.Context) (bool, error)) bool {
	ctx, cancel := LastLook(ctx)
	defer cancel()
	return transport.Poll(ctx, func() (bool, string, error) {
		found, err := exists(ctx)
		return found, "the outcome of the last request", err
	}) == nil
}
