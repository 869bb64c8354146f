package juju

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
)

const (
	skipChecksVariable   = "JUJU_SKIP_PLAN_CHECKS"
	checkTimeoutVariable = "JUJU_PLAN_CHECK_TIMEOUT"
	defaultCheckTimeout  = 5 * time.Second
	pastChecks           = "To destroy all the same, run `terraform destroy -refresh=false`. " +
		"To skip the plan's checks, set " + skipChecksVariable + "=true."
)

// newCheckLimit bounds each question of a plan check, and stops asking after one that went unanswered.
// It leaves it to check to report a malformed value.
func newCheckLimit() *transport.AnswerLimit {
	timeout, _ := checkTimeout()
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

// checksSkipped leaves it to check to report a malformed value.
func checksSkipped() bool {
	skip, _ := switchedOn(skipChecksVariable)
	return skip
}

func (r *resource) check(ctx context.Context, op *operation) {
	skip, err := switchedOn(skipChecksVariable)
	if err == nil {
		_, err = checkTimeout()
	}
	op.fail("plan", err)
	if skip || err != nil || r.Check == nil || op.run.controller == nil {
		return
	}
	limit := op.run.checks
	if op.replacing {
		limit = newCheckLimit()
	}
	ctx = limit.On(ctx)
	if r.InModel {
		written := op.Config.At(writtenModel(op.Config))
		if !written.Known() {
			return // Terraform plans again during apply
		}
		op.model, err = op.run.controller.Model(ctx, written.String())
		if err == nil && op.run.notes.has(fact{what: modelReplaced, model: op.model.UUID}) {
			return
		}
	}
	if err == nil {
		err = r.Check(ctx, op)
	}
	switch {
	case client.IsNotFound(err), client.IsDenied(err): // an earlier step of the apply may change either
	case !client.IsUnanswered(err) && !errors.Is(err, client.ErrNoMetadata):
		op.failPlan(err, pastChecks)
	case op.replacing:
		op.failPlan(fmt.Errorf("the plan replaces it, and the new one could not be checked before the old one is destroyed: %w", err), pastChecks)
	}
}

// warnTaken is a Check's way to say that Create will meet a namesake. It may be the very object that is being replaced.
func (op *operation) warnTaken(id string) {
	if op.Prior.Null() && !op.replacing {
		op.Warn("", "The name of "+op.subject()+" is taken", "Unless this plan removes the other one first, the apply will fail. "+takenAdvice(id))
	}
}

// checkPlannedEndpoints holds an integration's or an offer's endpoints against the application's charm.
// It says nothing of an application that this run has not planned: a refresh of it may be still to come.
func checkPlannedEndpoints(ctx context.Context, op *operation, application string, endpoints ...string) error {
	planned, seen := op.run.notes.charm(op.model.UUID, application)
	if len(endpoints) == 0 || !seen && !op.replacing {
		return nil
	}
	if !planned.changes {
		app, err := op.model.Application(ctx, application)
		if err != nil {
			return err
		}
		if planned.declared, err = op.model.CharmOf(ctx, app); err != nil {
			return err
		}
	}
	for _, endpoint := range endpoints {
		if planned.declared != nil && !slices.Contains(planned.declared.Endpoints(), endpoint) {
			return unknownName(fmt.Sprintf("application %q", application), "endpoint", endpoint, planned.declared.Endpoints())
		}
	}
	return nil
}
