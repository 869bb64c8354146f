package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/juju/juju/core/life"
)

// withBlockingUnits adds to the error of a removal that timed out the units that hold it up, after the words in lead.
func (m *Model) withBlockingUnits(ctx context.Context, err error, lead string, blockers func(*Status) []Unit) error {
	if err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return err
	}
	look, cancel := LastLook(ctx)
	defer cancel()
	if status, lookErr := m.status.Fresh(look); lookErr == nil && len(blockers(status)) > 0 {
		return fmt.Errorf("%w; %s %s", err, lead, DescribeUnits(blockers(status)))
	}
	return err
}

func isDying(l life.Value) bool { return l == life.Dying || l == life.Dead }
