package lifecycle

import (
	"context"

	"terraform-provider-juju/juju/client/transport"
)

// Requires returns a step of a plan that refuses a new object if its model's controller lacks a capability.
func Requires(capability transport.Capability) Func {
	return func(ctx context.Context, op *Operation) error {
		if !op.PriorState.IsNull() {
			return nil
		}
		return op.RequireAtPlan(ctx, capability)
	}
}

// RequireAtPlan returns an error if the controller of the configured model is known to lack a capability. Unlike a Check, it
// also speaks of a model that does not exist yet. Without an answer it returns nil, and leaves the refusal to the apply.
func (op *Operation) RequireAtPlan(ctx context.Context, capability transport.Capability) error {
	if !op.MayAsk() || ChecksSkipped() {
		return nil
	}
	ref := op.Config.At(ModelAttribute(op.Config)).AsString()
	if err := op.Meta.Controller.RequireInModel(op.WithCheckLimit(ctx), ref, capability); transport.Is(err, transport.NotSupported) {
		return err
	}
	return nil
}
