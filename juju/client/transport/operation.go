package transport

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// Read runs do until it succeeds, fails for good, or ctx ends.
// do may make several calls, and is run again whole.
func (s *Session) Read(ctx context.Context, do func(*Conn) error) error {
	return withinLimit(ctx, func(ctx context.Context) error { return s.newOperation(ctx, false).run(do) })
}

// Write is Read for changes that are safe to repeat.
func (s *Session) Write(ctx context.Context, do func(*Conn) error) error {
	return s.newOperation(ctx, true).run(do)
}

// WriteOnce is Write for changes that are not safe to repeat. After an attempt
// of unknown outcome, do runs again only if tookEffect says false, and keeps
// saying so for as long as the first request might still be running.
func (s *Session) WriteOnce(ctx context.Context, do func(*Conn) error, tookEffect func(*Conn) (bool, error)) error {
	return s.newOperation(ctx, true).runChecked(do, tookEffect, true)
}

// ErrOutcomeUnknown ends a WriteAtMostOnce whose request went unanswered and has left no trace.
var ErrOutcomeUnknown = errors.New("the connection was lost before the controller answered, and so far there is no sign that the " +
	"request took effect")

// WriteAtMostOnce is WriteOnce for changes that must never be doubled. A request whose
// reply was lost is not sent again, since nothing can prove that it will not yet run.
func (s *Session) WriteAtMostOnce(ctx context.Context, do func(*Conn) error, tookEffect func(*Conn) (bool, error)) error {
	return s.newOperation(ctx, true).runChecked(do, tookEffect, false)
}

func (op *operation) runChecked(do func(*Conn) error, tookEffect func(*Conn) (bool, error), resendLost bool) error {
	for {
		result := op.attempt(do)
		if !result.again {
			return result.err
		}
		if result.mayHaveActed {
			done, err := op.checkEffect(tookEffect, result.replyLost)
			if !done && result.replyLost && !resendLost {
				return errors.Join(ErrOutcomeUnknown, err)
			}
			if done || err != nil {
				return err
			}
		}
		if err := op.pause(); err != nil {
			return err
		}
	}
}

// operation is the state of one Read or Write across its attempts.
type operation struct {
	ctx           context.Context
	session       *Session
	writes        bool
	started       time.Time
	pauses        int
	lostWrites    int   // attempts to write that went unanswered, and may still be running
	last          error // the latest retryable error
	repeated      bool
	loggedInAgain bool // a new login has been made to see whether the model is gone
}

// outcome is what one attempt came to.
type outcome struct {
	err          error
	again        bool
	mayHaveActed bool
	replyLost    bool
}

func (s *Session) newOperation(ctx context.Context, writes bool) *operation {
	return &operation{ctx: ctx, session: s, writes: writes, started: time.Now()}
}

func (op *operation) run(do func(*Conn) error) error {
	for {
		if result := op.attempt(do); !result.again {
			return result.err
		}
		if err := op.pause(); err != nil {
			return err
		}
	}
}

func (op *operation) pause() error {
	if !sleep(op.ctx, op.session.pool.timing.pause(op.pauses, op.lostWrites)) {
		return op.session.interrupted(op.ctx, op.started, op.last)
	}
	op.pauses++
	return nil
}

// checkEffect calls tookEffect, several times if the reply was lost. Each call counts as a write, so that tookEffect
// cannot be answered from a cache that was filled before it.
func (op *operation) checkEffect(tookEffect func(*Conn) (bool, error), replyLost bool) (bool, error) {
	var pauses []time.Duration
	if replyLost {
		pauses = op.session.pool.timing.settle
	}
	for look := 0; ; look++ {
		var done bool
		err := op.run(func(c *Conn) (err error) {
			done, err = tookEffect(c)
			return err
		})
		if err != nil || done || look == len(pauses) {
			return done, err
		}
		if !sleep(op.ctx, pauses[look]) {
			return false, op.session.interrupted(op.ctx, op.started, op.last)
		}
	}
}

func (op *operation) attempt(do func(*Conn) error) outcome {
	s := op.session
	rc, err := s.acquire(op.ctx)
	if err != nil {
		return op.shouldRetry(&Conn{}, err)
	}
	defer rc.release()
	if op.writes {
		s.generation.Add(1)
		defer s.generation.Add(1)
	}
	c := &Conn{ctx: op.ctx, session: s, rpc: rc, repeated: op.repeated}
	if err := do(c); err != nil {
		return op.shouldRetry(c, err)
	}
	return outcome{}
}

// shouldRetry decides what follows a failed attempt.
func (op *operation) shouldRetry(c *Conn, err error) outcome {
	seen := c.history()
	if op.ctx.Err() != nil && (seen.cutShort || Is(err, Interrupted)) {
		return outcome{err: op.session.interrupted(op.ctx, op.started, op.last)}
	}
	// Some of Juju's wrappers keep only an error's text, so the connection's own record comes first.
	if seen.broken != nil {
		err = seen.broken
	}
	why, ok := retryable(err)
	if why.only != "" && c.rpc != nil && !c.Can(why.only) {
		ok = false
	}
	if !ok && Is(err, ModelGone) && slices.Contains(callsAcrossModels, seen.lastCall) {
		why, ok = rule{then: repeat, reason: "another model was removed while an offer was looked up"}, true
	}
	if !ok && seen.statusRaced {
		// If it keeps happening, the model itself may be what went.
		why, ok = rule{then: repeat, reason: "something was removed while status was read"}, true
		if op.pauses > 0 {
			why.then = reconnect
		}
	}
	if !ok && c.rpc != nil && op.session.isModel && (seen.statusDenied || Is(err, ModelGone)) {
		if op.loggedInAgain {
			return outcome{err: aboutAnotherModel(err)}
		}
		// A connection from before a model's migration gets the same errors. Only a new login tells that from a removal.
		op.loggedInAgain = true
		why, ok = rule{then: reconnect, reason: "the model may be gone"}, true
	}
	if !ok {
		return outcome{err: err}
	}
	if why.then == reconnect && c.rpc != nil {
		c.rpc.retire()
	}

	// A call that the controller refused before running it cannot have changed anything.
	refusedCalls := 0
	if why.then == reconnect || Is(err, Dying, InUse, AlreadyExists) {
		refusedCalls = 1
	}
	acted := seen.replyLost || seen.sent > refusedCalls
	op.repeated = op.repeated || acted
	if op.writes && seen.replyLost {
		op.lostWrites++
	}
	op.last = err
	tflog.Info(op.ctx, "Retrying a Juju call", map[string]any{"call": seen.lastCall, "reason": why.reason, "model": op.session.uuid})
	return outcome{err: err, again: true, mayHaveActed: acted, replyLost: seen.replyLost}
}

// aboutAnotherModel turns ModelGone into NotFound. The login to this session's model has just worked, so the missing
// model is another one, such as an offer's.
func aboutAnotherModel(err error) error {
	if Is(err, ModelGone) {
		return Errorf(NotFound, "%v", err)
	}
	return err
}
