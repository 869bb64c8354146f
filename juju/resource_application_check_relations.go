package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// Juju refuses a refresh that would break a relation, unless the same apply removes that relation first. The application knows
// what breaks, and the integration knows whether it stays. Each records its half before it looks for the other, so the plan is
// refused in whichever order Terraform visits them.

func checkRelationsSurvive(ctx context.Context, op *lifecycle.Operation, next *client.Charm) error {
	status, err := op.Model.Status(ctx)
	if err != nil {
		return err
	}
	var faults []error
	for _, broken := range status.RelationsBrokenBy(op.GetString("name"), next) {
		op.AddWarning("charm", fmt.Sprintf("The refresh of %s breaks integration %q", op.Subject(), broken.Relation),
			fmt.Sprintf("The new revision %s. Juju refuses the refresh unless the integration is removed first.", broken.Cause))
		op.Meta.Planned.BrokenRelations.Add(op.Model.UUID, broken.String())
		if op.Meta.Planned.KeptRelations.Has(op.Model.UUID, broken.String()) {
			faults = append(faults, lifecycle.AttributeError("charm", brokenIntegrationError(broken.Relation)))
		}
	}
	return errors.Join(faults...)
}

// checkIntegrationSurvives is a step of the plan and not a Check, since it concerns an integration that does not change.
func checkIntegrationSurvives(_ context.Context, op *lifecycle.Operation) error {
	isReplaced := len(op.ForceNewPaths()) > 0 || op.Removing() || op.NamedByReplace()
	if op.PriorState.IsNull() || isReplaced || !op.AllKnown("application") {
		return nil
	}
	model := lifecycle.StoredModelRef(op.PriorState)
	replaced := func(application string) bool { return op.Meta.Planned.ReplacedApplications.Has(model, application) }
	relation, err := relationOf(op.PriorState.At("id").AsString())
	if err != nil || slices.ContainsFunc(integrationApplications(op.PriorState), replaced) {
		return nil // Read reports a malformed ID
	}
	op.Meta.Planned.KeptRelations.Add(model, relation.String())
	if op.Meta.Planned.BrokenRelations.Has(model, relation.String()) {
		return brokenIntegrationError(relation)
	}
	return nil
}

func brokenIntegrationError(relation client.Relation) error {
	return fmt.Errorf("the plan refreshes a charm to a revision that would break integration %q, which Juju refuses. Do one "+
		"of the following: change the integration to use the new revision's endpoints, run `terraform taint` on it so that "+
		"it is recreated, remove it from the configuration, or keep the old revision. If replace_triggered_by already "+
		"replaces the integration, or -replace does on a system other than Linux, the provider cannot detect that: skip the "+
		"plan's checks for this run", relation)
}
