package shim

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	resp, err := s.GRPCProviderServer.UpgradeResourceState(ctx, req)
	if err != nil {
		return nil, err
	}
	if resp.UpgradedState != nil {
		state := c.fromSDK(resp.UpgradedState, c.storedProtocolAttributes(req.RawState))
		c.stored.advance(state, state, unplanned)
		resp.UpgradedState = c.send(state)
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	r.PriorState, r.Private = c.receive(&req.CurrentState), decodePrivateState(req.Private)
	r.NewState = r.PriorState
	req.CurrentIdentity = nil
	state := r.PriorState
	c.stored.advance(r.PriorState, state, reading)
	afterRead := unplanned
	if s.separateRefresh {
		afterRead = planned
	}
	defer func() { c.stored.advance(r.PriorState, state, afterRead) }()
	resp, err := s.GRPCProviderServer.ReadResource(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	if resp.NewState != nil && !failed(r.diagnostics) {
		state = r.result(c.fromSDK(resp.NewState, r.NewState))
	}
	if generatingKey.Get(r) {
		generatingKey.Set(r, false)
		state = state.without(c.notGenerated)
	}
	resp.NewState, resp.NewIdentity, resp.Private = c.send(state), c.identityOf(state), r.Private.mergeInto(resp.Private)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	r.Config, r.PriorState, r.NewState = c.receive(&req.Config), c.receive(&req.PriorState), c.receive(&req.PlannedState)
	r.Private = decodePrivateState(req.PlannedPrivate)
	plannedIDKey.Set(r, "")
	deleting := r.NewState.IsNull()
	if deleting {
		r.NewState = r.PriorState
	}
	// Whatever the outcome, no later plan in this process is about the old object.
	c.stored.advance(r.PriorState, c.null(), planned)
	req.PlannedIdentity = nil
	resp, err := s.GRPCProviderServer.ApplyResourceChange(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	state := r.result(c.fromSDK(resp.NewState, r.NewState))
	if deleting && failed(append(resp.Diagnostics, r.diagnostics...)) {
		state = r.NewState
	}
	// The SDK's own private data repeats the timeouts and the schema version. Terraform writes the whole state after each
	// resource, so every byte slows a large apply down.
	resp.NewState, resp.NewIdentity, resp.Private = c.send(state), c.identityOf(state), r.Private.mergeInto(nil)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

// result is the response to a read or an apply. The SDK says only whether the object exists.
func (r *Request) result(sdk Value) Value {
	if sdk.IsNull() {
		return sdk
	}
	return Value{withoutUnknowns(r.NewState.raw, r.PriorState.raw)}
}

// withoutUnknowns gives each value that a failed apply left unknown its prior value, or null. State cannot hold unknowns.
func withoutUnknowns(value, prior cty.Value) cty.Value {
	if value.IsWhollyKnown() {
		return value
	}
	if !value.IsKnown() {
		return prior
	}
	known, ok := mapChildren(value, func(step string) cty.Value { return withoutUnknowns(child(value, step), child(prior, step)) })
	if ok {
		return known
	}
	return cty.UnknownAsNull(value)
}

func failed(diagnostics []*tfprotov5.Diagnostic) bool {
	isError := func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError }
	return slices.ContainsFunc(diagnostics, isError)
}
