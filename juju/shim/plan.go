package shim

import (
	"context"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.Config, x.Prior, x.State = c.receive(&req.Config), c.receive(&req.PriorState), c.receive(&req.ProposedNewState)
	x.Memory = readMemory(req.PriorPrivate)
	proposed := x.State
	if !proposed.Null() {
		c.stored.replace(x.Prior, storedObject{Value: x.Prior, planned: true})
		for _, extra := range c.extras {
			if extra.WriteOnly {
				x.SetExactly(extra.Name, nil)
			} else if extra.Computed && x.Prior.Null() && x.Config.At(extra.Name).Null() {
				x.SetExactly(extra.Name, Unknown)
			}
		}
	}
	req.PriorIdentity = nil
	resp, err := s.GRPCProviderServer.PlanResourceChange(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	if resp.PlannedState != nil {
		resp.PlannedState = c.send(x.planned(c.fromSDK(resp.PlannedState, proposed), proposed))
	}
	if len(x.replace) > 0 {
		// Terraform ignores a path whose value stays, so the ID, which is now unknown, goes along.
		for _, path := range append(x.replace, "id") {
			resp.RequiresReplace = append(resp.RequiresReplace, attributePath(path))
		}
	}
	if x.Prior.Null() {
		x.Memory = Memory{}
	}
	x.Memory.PlannedID = idOf(x.Prior)
	resp.PlannedPrivate = x.Memory.into(resp.PlannedPrivate)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

// planned lays what the provider wrote over the SDK's plan.
func (x *Exchange) planned(sdk, proposed Value) Value {
	if sdk.Null() {
		return sdk
	}
	if sdk.Has("timeouts") { // the SDK would neither plan nor store a change to them alone
		sdk = Value{with(sdk.raw, "timeouts", proposed.At("timeouts").raw)}
	}
	planned := settle(sdk, proposed, x.Prior, !x.Prior.Null()).raw
	for _, path := range x.written {
		planned = with(planned, path, x.State.At(path).raw)
	}
	if len(x.replace) > 0 {
		planned = with(planned, "id", cty.UnknownVal(cty.String))
	}
	return Value{planned}
}

// settle restores what the SDK's flat form loses. Each value that means the
// same as the stored or the proposed one is spelled like it, and in an update
// only what the config leaves unknown is unknown.
func settle(sdk, proposed, prior Value, stored bool) Value {
	if !proposed.raw.IsKnown() {
		return proposed
	}
	if sameShape(sdk, proposed) {
		settled, _ := mapChildren(sdk.raw, func(step string) cty.Value {
			return settle(sdk.At(step), proposed.At(step), prior.At(step), stored && !prior.Null()).raw
		})
		return Value{settled}
	}
	switch {
	case !proposed.Known(), stored && !sdk.Known():
		return proposed
	case stored && sdk.Same(prior):
		return prior
	case sdk.Same(proposed) && (sdk.raw.Type() != cty.Bool || sdk.Null()):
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
