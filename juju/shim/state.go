package shim

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (s *server) UpgradeResourceState(ctx context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	resp, err := s.GRPCProviderServer.UpgradeResourceState(ctx, req)
	if err != nil {
		return nil, err
	}
	if resp.UpgradedState != nil {
		state := c.fromSDK(resp.UpgradedState, c.storedExtras(req.RawState))
		c.stored.replace(state, storedObject{Value: state})
		resp.UpgradedState = c.send(state)
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.Prior, x.Memory = c.receive(&req.CurrentState), readMemory(req.Private)
	x.State = x.Prior
	req.CurrentIdentity = nil // upstream stored one; ours is the ID
	state := x.Prior
	c.stored.replace(x.Prior, storedObject{Value: x.Prior, reading: true})
	defer func() { c.stored.replace(x.Prior, storedObject{Value: state, planned: s.refreshesApart}) }()
	resp, err := s.GRPCProviderServer.ReadResource(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	if resp.NewState != nil && !failed(x.diagnostics) {
		state = x.result(c.fromSDK(resp.NewState, x.State))
	}
	resp.NewState, resp.Private = c.send(state), x.Memory.into(resp.Private)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.Config, x.Prior, x.State = c.receive(&req.Config), c.receive(&req.PriorState), c.receive(&req.PlannedState)
	x.Memory = readMemory(req.PlannedPrivate)
	x.Memory.PlannedID = ""
	deleting := x.State.Null()
	if deleting {
		x.State = x.Prior
	}
	// Whatever the outcome, no later plan in this process is about the old object.
	c.stored.replace(x.Prior, storedObject{Value: c.null()})
	req.PlannedIdentity = nil
	resp, err := s.GRPCProviderServer.ApplyResourceChange(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	state := x.result(c.fromSDK(resp.NewState, x.State))
	if deleting && failed(append(resp.Diagnostics, x.diagnostics...)) {
		state = x.State
	}
	// The SDK's own private data repeats the timeouts and the schema version. Terraform
	// writes the whole state after each resource, so a large apply pays dearly for every byte.
	resp.NewState, resp.Private = c.send(state), x.Memory.into(nil)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

// result is the answer to a read or an apply. The SDK says only whether the object exists.
func (x *Exchange) result(sdk Value) Value {
	if sdk.Null() {
		return sdk
	}
	return Value{withoutUnknowns(x.State.raw, x.Prior.raw)}
}

// withoutUnknowns settles what a failed apply left open: it is as it was before, or null.
func withoutUnknowns(value, prior cty.Value) cty.Value {
	if value.IsWhollyKnown() {
		return value
	}
	if !value.IsKnown() {
		return prior
	}
	if settled, ok := mapChildren(value, func(step string) cty.Value { return withoutUnknowns(child(value, step), child(prior, step)) }); ok {
		return settled
	}
	return cty.UnknownAsNull(value)
}

func failed(diagnostics []*tfprotov5.Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError })
}

func (s *server) ImportResourceState(ctx context.Context, req *tfprotov5.ImportResourceStateRequest) (*tfprotov5.ImportResourceStateResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.State, x.Memory = c.empty(), Memory{Imported: true}
	resp, err := s.GRPCProviderServer.ImportResourceState(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	for _, imported := range resp.ImportedResources {
		imported.State, imported.Private = c.send(x.State), x.Memory.into(imported.Private)
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) GenerateResourceConfig(ctx context.Context, req *tfprotov5.GenerateResourceConfigRequest) (*tfprotov5.GenerateResourceConfigResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	state := c.receive(&req.State)
	resp, err := s.GRPCProviderServer.GenerateResourceConfig(ctx, req)
	if err != nil {
		return nil, err
	}
	x.State = c.fromSDK(resp.Config, state)
	for _, name := range c.readOnly { // the SDK leaves those that hold objects
		x.SetExactly(name, nil)
	}
	resp.Config = c.send(x.State)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}
