package juju

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
)

// planTargetController also refuses target_controller unless the controller is JAAS. That is not done in validation, because
// `terraform test` runs the validation even of a mocked provider.
func planTargetController(ctx context.Context, op *lifecycle.Operation) error {
	target := op.Config.At("target_controller")
	if target.IsEmpty() && !op.PriorState.IsNull() {
		op.UsePrior("target_controller") // removing the attribute leaves the model where it is
	}
	op.PlanCreateOnly("target_controller")
	if target.AsString() == "" || !op.MayAsk() {
		return nil
	}
	err := op.Meta.Controller.Require(op.WithCheckLimit(ctx), transport.TargetController)
	switch {
	case client.IsUnanswered(err): // Terraform plans again during apply
		return nil
	case transport.Is(err, transport.NotSupported):
		return lifecycle.AttributeError("target_controller", fmt.Errorf("target_controller is for JAAS: %w", err))
	}
	return err
}

func checkTargetController(ctx context.Context, op *lifecycle.Operation) error {
	name := op.Config.At("target_controller").AsString()
	if name == "" {
		return nil
	}
	known, err := op.Meta.Controller.TargetControllers(ctx)
	if err != nil || slices.Contains(known, name) {
		return err
	}
	return lifecycle.AttributeError("target_controller",
		lifecycle.MissingError(lifecycle.UnknownNameError("JAAS", "controller", name, known)))
}
