package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
)

const (
	skipChecksVariable   = "JUJU_SKIP_PLAN_CHECKS"
	checkTimeoutVariable = "JUJU_PLAN_CHECK_TIMEOUT"
	defaultCheckTimeout  = 5 * time.Second
	skipChecksAdvice     = "To skip the plan's checks, set " + skipChecksVariable + "=true."
)

// newCheckLimit gives each call of a plan check a short time, and skips the remaining calls once one has gone unanswered.
func newCheckLimit() *transport.AnswerLimit {
	timeout, _ := checkTimeout() // Diff.check reports a malformed value
	return transport.NewAnswerLimit(timeout)
}

// checkTimeout returns the default along with any error.
func checkTimeout() (time.Duration, error) {
	written := os.Getenv(checkTimeoutVariable)
	if written == "" {
		return defaultCheckTimeout, nil
	}
	timeout, err := transport.ParseTimeout(written)
	if err != nil {
		return defaultCheckTimeout, fmt.Errorf("%s: %w", checkTimeoutVariable, err)
	}
	return timeout, nil
}

// WithCheckLimit puts the calls made with the returned context under the limit that the run's plan checks share.
func (op *Operation) WithCheckLimit(ctx context.Context) context.Context {
	return op.Meta.checkLimit.On(ctx)
}

// WithOwnCheckLimit is WithCheckLimit for calls that must be tried even if an earlier check went unanswered.
func WithOwnCheckLimit(ctx context.Context) context.Context { return newCheckLimit().On(ctx) }

// ChecksSkipped reports whether the user has turned the plan checks off.
func ChecksSkipped() bool {
	skip, _ := BoolFromEnv(skipChecksVariable) // Diff.check reports a malformed value
	return skip
}

func (d Diff) check(ctx context.Context, op *Operation) {
	skip, err := BoolFromEnv(skipChecksVariable)
	if err == nil {
		_, err = checkTimeout()
	}
	op.ReportError("plan", err)
	if skip || err != nil || d.Check == nil || op.Meta.Controller == nil {
		return
	}
	if op.Replacing {
		ctx = WithOwnCheckLimit(ctx)
	} else {
		ctx = op.WithCheckLimit(ctx)
	}
	if op.resource.InModel {
		written := op.Config.At(ModelAttribute(op.Config))
		if !written.IsWhollyKnown() {
			return // Terraform plans again during apply
		}
		op.Model, err = op.Meta.Controller.Model(ctx, written.AsString())
		if err == nil && op.Meta.Planned.ReplacedModels.Has(op.Model.UUID) {
			return
		}
	}
	if err == nil {
		err = d.Check(ctx, op)
	}
	switch {
	case client.IsNotFound(err), client.IsDenied(err): // an earlier step of the apply may change either
	case !client.IsUnanswered(err) && !errors.Is(err, client.ErrNoMetadata):
		op.reportPlanErrors(err)
	case op.Replacing:
		op.reportPlanErrors(fmt.Errorf("the plan replaces it, and the new one could not be checked before the old "+
			"one is destroyed: %w", err))
	}
}

// WarnAlreadyExists is how a Check says that another object has the name. In a replacement, that is just the old object.
func (op *Operation) WarnAlreadyExists(id string) {
	if op.PriorState.IsNull() && !op.Replacing {
		op.AddWarning("", "The name of "+op.Subject()+" is taken",
			"Unless this plan removes the other one first, the apply will fail. "+ImportAdvice(id))
	}
}
