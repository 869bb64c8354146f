package lifecycle

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"terraform-provider-juju/juju/client"
)

// Terraform orders only the changes that refer to each other. It may create a new object while the old one still has the
// name, or before the model that a literal string names exists. Nothing tells a provider which changes are still to come.
// So a blocked change is tried again whenever another one succeeds, until no other change has run for a while.
//
// Waiting cannot help while Terraform has no free slot in which to start the other change, as with -parallelism=1. The run
// then works only because Terraform starts a Delete first, which it does unless the Delete depends on other resources.

const (
	// quietTime is how long the run must have nothing else under way before a blocked change fails.
	// It covers the pause that Terraform makes between two changes.
	quietTime = 5 * time.Second
	// missingQuietTime is the same for something that does not exist yet, which may be waiting for another provider.
	missingQuietTime = 30 * time.Second
	awaitInterval    = 250 * time.Millisecond
)

// activity counts the Creates, Updates and Deletes of one run.
type activity struct {
	// working counts the changes under way, except those that are waiting for another.
	started, working, succeeded atomic.Int64
}

// track counts do as a change of the run.
func (a *activity) track(do Func) Func {
	return func(ctx context.Context, op *Operation) error {
		a.started.Add(1)
		a.working.Add(1)
		defer a.working.Add(-1)
		err := do(ctx, op)
		if err == nil {
			a.succeeded.Add(1)
		}
		return err
	}
}

// awaitSuccess waits until more than seen changes have succeeded. It returns false once no change has run for the time
// quiet.
func (a *activity) awaitSuccess(ctx context.Context, seen int64, quiet time.Duration) bool {
	a.working.Add(-1)
	defer a.working.Add(1)
	for lastBusy := time.Now(); time.Since(lastBusy) < quiet; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(awaitInterval):
		}
		if a.succeeded.Load() > seen {
			return true
		}
		if a.working.Load() > 0 {
			lastBusy = time.Now()
		}
	}
	return false
}

// blockedError is a refusal that another change of the run may resolve.
type blockedError struct {
	error
	quiet time.Duration
}

func (e *blockedError) Unwrap() error { return e.error }

// Blocked marks an error which says that something else is in the way. The change must not have done anything yet.
// A client.AlreadyExistsError counts as such without the mark.
func Blocked(err error) error { return &blockedError{err, quietTime} }

// BlockedIfMissing is Blocked for an error which says that something does not exist. It leaves any other alone.
func BlockedIfMissing(err error) error {
	if client.IsMissingReference(err) {
		return &blockedError{err, missingQuietTime}
	}
	return err
}

// AwaitOthers returns a function that tries do again for as long as it is blocked and the run makes other changes. Every
// Create does that. An update step that renames an object must call AwaitOthers itself.
func AwaitOthers(do Func) Func {
	return func(ctx context.Context, op *Operation) error {
		for {
			seen := op.Meta.activity.succeeded.Load()
			err := do(ctx, op)
			quiet := quietTime
			if blocked, ok := errors.AsType[*blockedError](err); ok {
				quiet = blocked.quiet
			} else if _, taken := errors.AsType[*client.AlreadyExistsError](err); !taken {
				return err
			}
			created := op.PriorState.IsNull() && op.GetString("id") != ""
			if created || !op.Meta.activity.awaitSuccess(ctx, seen, quiet) {
				return err
			}
		}
	}
}
