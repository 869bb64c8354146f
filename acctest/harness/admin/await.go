package admin

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// PollInterval is the pause between two looks at a controller.
	PollInterval = 2 * time.Second
	// A busy machine of 2 cores starts the example's real units in well under this.
	agentsLimit = 30 * time.Minute
)

// Await polls until nothing has been pending for the given period, and returns when that period began.
func Await(ctx context.Context, period time.Duration, pending func() ([]string, error)) (since time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, agentsLimit)
	defer cancel()
	for {
		left, err := pending()
		switch {
		case err != nil:
			return since, err
		case len(left) > 0:
			since = time.Time{}
		case since.IsZero():
			since = time.Now()
		}
		if len(left) == 0 && time.Since(since) >= period {
			return since, nil
		}
		select {
		case <-time.After(PollInterval):
		case <-ctx.Done():
			return since, fmt.Errorf("waiting for %s: %w", strings.Join(left, "; "), context.Cause(ctx))
		}
	}
}
