package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// resendPolicy says what happens to a request whose reply was lost.
type resendPolicy int

const (
	resendAlways     resendPolicy = iota // repeating it is harmless
	resendIfNoEffect                     // it is sent again only if tookEffect keeps saying no
	resendNever                          // it must not run twice, even if the first one is only late
)

// writeRequest is a change whose outcome has to be found out if no reply comes.
type writeRequest struct {
	send func(*transport.Conn) error
	// tookEffect reads the controller to see whether the change has been made.
	tookEffect func(context.Context) (bool, error)
	resend     resendPolicy
	// unconfirmedNote is appended to the text of an UnconfirmedError.
	unconfirmedNote string
}

// confirm sends the request, and returns nil if it is known to have taken effect, with or without a reply.
// If it was sent and nobody can say what came of it, the error is an UnconfirmedError.
func (r writeRequest) confirm(ctx context.Context, s *transport.Session) error {
	if foundLate, err := r.run(ctx, s); !foundLate {
		return err
	}
	return nil
}

// run is confirm for callers that need to know when the effect was found only after the request was given up on. In
// that case it returns true together with the UnconfirmedError.
func (r writeRequest) run(ctx context.Context, s *transport.Session) (foundLate bool, err error) {
	sent := false
	send := func(conn *transport.Conn) error {
		sent = true
		return r.send(conn)
	}
	check := func(*transport.Conn) (bool, error) { return r.tookEffect(ctx) }
	switch r.resend {
	case resendAlways:
		err = s.Write(ctx, send)
	case resendIfNoEffect:
		err = s.WriteOnce(ctx, send, check)
	case resendNever:
		err = s.WriteAtMostOnce(ctx, send, check)
	}
	unanswered := IsUnanswered(err) || errors.Is(err, transport.ErrOutcomeUnknown)
	if !sent || !unanswered {
		return false, err
	}
	// While ctx lasts, WriteAtMostOnce has already looked for as long as it makes sense.
	if r.resend != resendNever || ctx.Err() != nil {
		look, cancel := LastLook(ctx)
		defer cancel()
		// The controller may still be working on the request, so one look is not enough.
		foundLate = transport.Poll(look, func() (bool, string, error) {
			found, err := r.tookEffect(look)
			return found, "the outcome of the last request", err
		}) == nil
	}
	return foundLate, &UnconfirmedError{fmt.Errorf("%w%s", err, r.unconfirmedNote)}
}

func notKnownIfMade(kind string) string { return "; it is not known whether Juju created the " + kind }

// LastLook returns a short-lived context for finding out what an operation left behind after its own context has ended.
// It is shorter after Ctrl-C than after a timeout, since a person is waiting.
func LastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := 5 * time.Second
	if errors.Is(ctx.Err(), context.Canceled) {
		limit = 1500 * time.Millisecond
	}
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}
