package transport

import (
	"context"
	"math/rand/v2"
	"time"
)

// timing holds the intervals of a pool. None of them limits how long an operation may take.
type timing struct {
	stagger   time.Duration // head start of each address over the next
	handshake time.Duration // one try at one address
	grace     time.Duration // left to the other addresses once one shows a wrong certificate
	login     time.Duration // one login, before another address gets its turn
	recheck   time.Duration // given to a controller that has already proved unreachable
	ping      time.Duration // between websocket pings
	keepAlive time.Duration // between Pinger calls, without which JAAS hangs up
	silence   time.Duration // without a byte, after which a connection is dead
	stall     time.Duration // without progress, after which an upload starts again
	retry     backoff
	resend    backoff         // after the second and later writes whose replies were lost
	settle    []time.Duration // pauses before each further look for the effect of a lost request
}

func defaultTiming() timing {
	return timing{
		stagger:   150 * time.Millisecond,
		handshake: 10 * time.Second,
		grace:     time.Second,
		login:     time.Minute,
		recheck:   time.Second,
		ping:      3 * time.Second,
		keepAlive: 30 * time.Second,
		silence:   12 * time.Second,
		stall:     time.Minute,
		retry:     backoff{first: 50 * time.Millisecond, limit: 5 * time.Second},
		resend:    backoff{first: time.Second, limit: time.Minute},
		settle: []time.Duration{
			500 * time.Millisecond, 1500 * time.Millisecond, 3 * time.Second, 5 * time.Second, 5 * time.Second,
		},
	}
}

// pause is the delay before an operation's next attempt.
func (t timing) pause(earlierPauses, lostWrites int) time.Duration {
	delay := t.retry.delay(earlierPauses)
	// A cut connection does not stop a call. Copies of a slow write would pile up in the controller, and slow it further.
	if lostWrites > 1 {
		delay = max(delay, t.resend.delay(lostWrites-2))
	}
	return delay
}

// backoff is a delay that doubles up to a limit.
type backoff struct{ first, limit time.Duration }

// delay is the pause after a failed attempt, counted from 0. Jitter takes off up to half.
func (b backoff) delay(attempt int) time.Duration {
	d := min(b.first<<min(attempt, 20), b.limit)
	return d - rand.N(d/2+1)
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Poll calls check, at once and then at growing intervals, until it is done, fails, or ctx ends.
// The last waitingFor completes the words "waiting for" in the timeout error.
func Poll(ctx context.Context, check func() (done bool, waitingFor string, err error)) error {
	const first, limit = 20 * time.Millisecond, 2 * time.Second
	started := time.Now()
	var waiting string
	for interval := first; ; interval = min(interval*3/2, limit) {
		done, waitingFor, err := check()
		if waitingFor != "" {
			waiting = "waiting for " + waitingFor
		}
		switch {
		case err == nil && done:
			return nil
		case err == nil, isBusy(err), ctx.Err() != nil && Is(err, Interrupted):
			if !sleep(ctx, interval) {
				return ContextError(ctx, started, waiting, LastCause(err))
			}
		default:
			return err
		}
	}
}
