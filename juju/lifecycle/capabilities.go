package lifecycle

import (
	"context"
	"errors"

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

// RequiresFor returns a step of a plan that refuses a new value of an attribute, if its model's controller lacks what that needs.
func RequiresFor(path string, needs func(value string) []transport.Capability) Func {
	return func(ctx context.Context, op *Operation) error {
		if !op.HasChange(path) {
			return nil
		}
		return op.RequireEachAtPlan(ctx, path, needs(op.Config.At(path).AsString()))
	}
}

// RequireEachAtPlan is RequireAtPlan for all that one attribute needs.
func (op *Operation) RequireEachAtPlan(ctx context.Context, path string, needs []transport.Capability) error {
	var faults []error
	for _, needed := range needs {
		faults = append(faults, AttributeError(path, op.RequireAtPlan(ctx, needed)))
	}
	return errors.Join(faults...)
}

// RequireAtPlan returns an error if the controller of the configured model is known to lack a capability. Unlike a Check,
// it also works for a model that does not exist yet. Without an answer it returns nil, and leaves the refusal to the apply.
func (op *Operation) RequireAtPlan(ctx context.Context, capability transport.Capability) error {
	if !op.MayAsk() || ChecksSkipped() {
		return nil
	}
	ref := op.PriorState.At("id").AsString() // of a juju_model
	if op.resource.InModel {
		ref = op.Config.At(ModelAttribute(op.Config)).AsString()
	}
	if err := op.Meta.Controller.RequireInModel(op.WithCheckLimit(ctx), ref, capability); transport.Is(err, transport.NotSupported) {
		return err
	}
	return nil
}
