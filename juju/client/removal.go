package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/juju/juju/core/life"

	"terraform-provider-juju/juju/client/transport"
)

// Removal says how an application or a model is removed.
type Removal struct {
	// KeepStorage detaches or releases storage instead of destroying it.
	KeepStorage bool
	// Force goes on past errors, and NoWait does so without first giving each step its time.
	Force, NoWait bool
}

func (r Removal) maxWait() *time.Duration {
	if r.Force && r.NoWait {
		return new(time.Duration)
	}
	return nil
}

// blameUnits adds to the error of a removal that timed out the units that hold it up.
func (m *Model) blameUnits(ctx context.Context, err error, lead string, holders func(*Status) []Unit) error {
	if err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	look, cancel := LastLook(ctx)
	defer cancel()
	if status, lookErr := m.status.Fresh(look); lookErr == nil && len(holders(status)) > 0 {
		return fmt.Errorf("%w; %s %s", err, lead, DescribeUnits(holders(status)))
	}
	return err
}

func isDying(l life.Value) bool { return l == life.Dying || l == life.Dead }

// writeWhenUnused is a write that waits for as long as its object is in use.
func (m *Model) writeWhenUnused(ctx context.Context, do func(*transport.Conn) error) error {
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		err := do(conn)
		if transport.Is(err, transport.InUse) {
			return transport.Busy(err)
		}
		return err
	})
}

// removeWhenUnused removes something that the models of this same run may be about to let go of.
func (c *Client) removeWhenUnused(ctx context.Context, facade, method string, args any) error {
	models := newPatience()
	return c.controller.Write(ctx, func(conn *transport.Conn) error {
		err := callItems(conn, facade, method, args)
		if transport.Is(err, transport.InUse) {
			return models.retry(err)
		}
		return ignoreGone(err)
	})
}
