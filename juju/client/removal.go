package client

import (
	"context"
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

func isDying(l life.Value) bool { return l == life.Dying || l == life.Dead }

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
