package shim

import (
	"context"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	r.Config, r.PriorState, r.NewState = c.receive(&req.Config), c.receive(&req.PriorState), c.receive(&req.ProposedNewState)
	r.Private = decodePrivateState(req.PriorPrivate)
	r.SeparateRefresh, r.otherTypes = s.separateRefresh, s.resources
	proposed := r.NewState
	if proposed.IsNull() {
		return s.planDestroy(ctx, c, r), nil
	}
	if r.PriorState.IsNull() {
		// In a replacement, Terraform passes on the private state of the first call. The new object starts without it.
		r.FirstCall, r.Private = &Request{Private: r.Private}, nil
	}
	c.stored.advance(r.PriorState, r.PriorState, planned)
	for _, attribute := range c.protocolAttributes {
		if attribute.WriteOnly {
			r.SetExactly(attribute.Name, nil)
		} else if attribute.Computed && r.PriorState.IsNull() && r.Config.At(attribute.Name).IsNull() {
			r.SetExactly(attribute.Name, Unknown)
		}
	}
	if proposed.Has("timeouts") && !proposed.At("timeouts").IsWhollyKnown() {
		// The SDK would try to parse an unknown timeout. The planned state takes the block from proposed in any case.
		req.Config, req.ProposedNewState = c.withoutTimeouts(r.Config), c.withoutTimeouts(proposed)
	}
	req.PriorIdentity = nil
	resp, err := s.GRPCProviderServer.PlanResourceChange(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	if resp.PlannedState != nil {
		state := r.planned(c.fromSDK(resp.PlannedState, proposed), proposed)
		resp.PlannedState, resp.PlannedIdentity = c.send(state), c.identityOf(state)
	}
	// The SDK replaces an object for any ForceNew attribute that is unknown. Here only Request.ForceNew replaces one.
	resp.RequiresReplace = nil
	if len(r.forceNew) > 0 {
		// Terraform ignores a path whose value stays, so the ID, which is now unknown, is always listed too.
		for _, path := range append(r.forceNew, "id") {
			resp.RequiresReplace = append(resp.RequiresReplace, attributePath(path))
		}
	}
	plannedIDKey.Set(r, idOf(r.PriorState))
	resp.PlannedPrivate = r.Private.mergeInto(resp.PlannedPrivate)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

// planDestroy is asked for by Terraform 1.3 and later. The private state that it returns goes to the Delete.
func (s *server) planDestroy(ctx context.Context, c *codec, r *Request) *tfprotov5.PlanResourceChangeResponse {
	c.stored.advance(r.PriorState, r.PriorState, plannedToDestroy)
	if c.planDestroy != nil && !r.PriorState.IsNull() {
		r.NewState = r.PriorState
		c.planDestroy(r.in(ctx), s.meta())
	}
	return &tfprotov5.PlanResourceChangeResponse{
		PlannedState: c.send(c.null()), PlannedPrivate: r.Private.mergeInto(nil), Diagnostics: c.diagnostics(nil, r),
	}
}

func (c *codec) withoutTimeouts(object Value) *tfprotov5.DynamicValue {
	without := with(object.raw, "timeouts", cty.NullVal(object.At("timeouts").raw.Type()))
	return c.encode(retype(without, c.sdkType, without), c.sdkType)
}

// planned lays what the provider set over the SDK's planned state.
func (r *Request) planned(sdk, proposed Value) Value {
	if sdk.IsNull() {
		return sdk
	}
	if sdk.Has("timeouts") { // the SDK would neither plan nor store a change to them alone
		sdk = Value{with(sdk.raw, "timeouts", proposed.At("timeouts").raw)}
	}
	planned := restoreSpelling(sdk, proposed, r.PriorState, !r.PriorState.IsNull()).raw
	for _, path := range r.written {
		planned = with(planned, path, r.NewState.At(path).raw)
	}
	if len(r.forceNew) > 0 {
		planned = with(planned, "id", cty.UnknownVal(cty.String))
	}
	return Value{planned}
}

// restoreSpelling undoes what the SDK's flat form does to a plan: it turns null into "" or {}, and a partly unknown
// collection into a wholly unknown one. A value that is equivalent to the prior or the proposed one is replaced by that
// one. stored is true in an update, where only what the configuration leaves unknown is unknown.
func restoreSpelling(sdk, proposed, prior Value, stored bool) Value {
	if !proposed.raw.IsKnown() {
		return proposed
	}
	if sameShape(sdk, proposed) {
		restored, _ := mapChildren(sdk.raw, func(step string) cty.Value {
			return restoreSpelling(sdk.At(step), proposed.At(step), prior.At(step), stored && !prior.IsNull()).raw
		})
		return Value{restored}
	}
	switch {
	case !proposed.IsWhollyKnown(), stored && !sdk.IsWhollyKnown():
		return proposed
	case stored && sdk.Equivalent(prior):
		return prior
	case sdk.Equivalent(proposed) && (sdk.raw.Type() != cty.Bool || sdk.IsNull()):
		return proposed
	}
	return sdk
}

// sameShape reports whether both are objects, or lists of one length.
func sameShape(a, b Value) bool {
	if !a.present() || !b.present() {
		return false
	}
	return a.raw.Type().IsObjectType() ||
		a.raw.Type().IsListType() && a.raw.LengthInt() > 0 && a.raw.LengthInt() == b.raw.LengthInt()
}

// mapChildren rebuilds an object or a non-empty list from new children. It is not ok for other values.
func mapChildren(parent cty.Value, newChild func(step string) cty.Value) (cty.Value, bool) {
	switch ty := parent.Type(); {
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for name := range ty.AttributeTypes() {
			attributes[name] = newChild(name)
		}
		return cty.ObjectVal(attributes), true
	case ty.IsListType() && parent.LengthInt() > 0:
		elements := make([]cty.Value, parent.LengthInt())
		for i := range elements {
			elements[i] = newChild(strconv.Itoa(i))
		}
		return cty.ListVal(elements), true
	}
	return parent, false
}
