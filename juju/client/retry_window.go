package client

import (
	"context"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// retryWindow limits the wait for something that another resource of the same run may be about to create or release,
// but that may just as well be a mistake in the configuration. The zero value never expires.
type retryWindow struct{ deadline time.Time }

// defaultRetryWindow is how long a reference by plain name, which Terraform cannot order, waits for its object.
const defaultRetryWindow = 30 * time.Second

func newRetryWindow() *retryWindow { return retryWindowOf(defaultRetryWindow) }

func retryWindowOf(length time.Duration) *retryWindow { return &retryWindow{time.Now().Add(length)} }

// extend starts the default window again, for a caller that sees progress.
func (w *retryWindow) extend() { *w = *newRetryWindow() }

func (w *retryWindow) expired() bool { return !w.deadline.IsZero() && time.Now().After(w.deadline) }

// retry marks err for the transport to try again, unless the window has expired.
func (w *retryWindow) retry(err error) error {
	if w.expired() {
		return err
	}
	return transport.Busy(err)
}

// retryUntilDeployed is retry for an error that a missing application causes. However slow the controller is, the window
// stays open while this run is deploying to the model.
func (m *Model) retryUntilDeployed(window *retryWindow, err error) error {
	if m.deploying.Load() > 0 {
		window.extend()
	}
	return window.retry(err)
}

// whileCharmIsDeleted runs a change that adds a charm to the model and then uses it. Juju deletes a revision when its last
// application leaves it, even between those two steps, so the change then starts over. It returns the change's last error.
func whileCharmIsDeleted(ctx context.Context, change func() (mayRepeat bool, err error)) (err error) {
	var window *retryWindow
	_ = transport.Poll(ctx, func() (done bool, waitingFor string, _ error) { // fails only if ctx ends, when err says more
		var mayRepeat bool
		mayRepeat, err = change()
		if window == nil { // only now, since the first attempt may have waited minutes for a name or a machine
			window = newRetryWindow()
		}
		return !mayRepeat || !transport.IsCharmDeleted(err) || window.expired(), "", nil
	})
	return err
}

// writeWhenUnused repeats a write that Juju refuses because its object is in use, until the window expires or ctx ends.
func writeWhenUnused(ctx context.Context, s *transport.Session, window *retryWindow, do func(*transport.Conn) error) error {
	return s.Write(ctx, func(conn *transport.Conn) error {
		err := do(conn)
		if transport.Is(err, transport.InUse) {
			return window.retry(err)
		}
		return err
	})
}
