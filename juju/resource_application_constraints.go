package juju

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// laterRestart ends the warnings about constraints that do not reach running pods.
const laterRestart = "Juju restarts an application's pods with the new constraints when the application is next scaled, " +
	"refreshed or exposed, or the model's config changes. That can happen in this apply too."

func updateConstraints(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	err := op.Model.Constrain(ctx, name, op.GetString("constraints"))
	if err != nil || !op.Model.Kubernetes() || op.HasChange("units") { // scaling updates the pods too
		return err
	}
	if err := op.Model.UpdatePods(ctx, name); err != nil {
		return fmt.Errorf("the constraints are set, but restarting the pods with them failed: %w. The next plan will not show "+
			"that. To restart them, run `juju scale-application` with the application's present number of units", err)
	}
	return nil
}

// warnOfUnappliedConstraints tells of a change of constraints that the application's pods will not get.
func warnOfUnappliedConstraints(ctx context.Context, op *lifecycle.Operation, live *client.Application) error {
	if !op.Model.Kubernetes() || !op.HasChange("constraints") {
		return nil
	}
	if op.AllKnown("constraints") {
		// Juju patches the StatefulSet, and a patch that leaves a field out does not remove it.
		kept := canon.ConstraintsRemoved(live.Constraints, op.GetString("constraints"), "cpu-power", "mem", "tags", "zones")
		if len(kept) > 0 {
			op.AddWarning("constraints", fmt.Sprintf("The pods of %s keep their %s", op.Subject(), strings.Join(kept, " and ")),
				"Juju can change a constraint of an application's pods, but cannot remove one, even from pods that are added "+
					"later. Set another value instead, or replace the application.")
		}
	}
	if live.Scale == 0 {
		return nil
	}
	reason, err := op.Model.WhyPodsStay(ctx, live.Name)
	if err == nil && reason != "" {
		op.AddWarning("constraints", fmt.Sprintf("The new constraints of %s do not reach its pods yet", op.Subject()),
			"The provider does not restart them, because "+reason+". "+laterRestart)
	}
	return err
}

// warnOfUnappliedModelConstraints is the same for the defaults of a model, which are no reason to restart all of its pods.
func warnOfUnappliedModelConstraints(ctx context.Context, op *lifecycle.Operation) error {
	if !op.HasChange("constraints") || op.PriorState.At("type").AsString() != "caas" {
		return nil
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return err
	}
	status, err := model.Status(ctx)
	if err == nil && len(status.Units()) > 0 {
		op.AddWarning("constraints", fmt.Sprintf("The new constraints of %s do not reach its pods yet", op.Subject()),
			laterRestart+" To choose the moment, set constraints on each application instead.")
	}
	return err
}
