package juju

import (
	"context"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func planModel(ctx context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		op.Meta.Planned.CreatesModel.Store(true)
		if op.Config.At("credential").IsEmpty() {
			op.Set("credential", shim.Unknown)
		}
		return nil
	}
	op.UsePriorIf("credential", func(written, stored string) bool { return written == "" || sameCredential(written, stored) })
	op.PlanMap("config", lifecycle.MapRules{Equal: canon.ModelConfigTextEqual, Live: func() map[string]lifecycle.RemoteValue {
		model, err := op.ModelOf(ctx, op.PriorState)
		if err != nil {
			return nil
		}
		live, _ := modelConfigValues(ctx, model) // without them, the plan sets the values again
		return live
	}})
	return planModelCloud(ctx, op)
}

// sameCredential also takes the "cloud/owner/name" that old releases of upstream stored.
func sameCredential(a, b string) bool {
	short := func(name string) string { return name[strings.LastIndex(name, "/")+1:] }
	if strings.Contains(a, "/") && strings.Contains(b, "/") {
		return a == b
	}
	return short(a) == short(b)
}

func planModelCloud(ctx context.Context, op *lifecycle.Operation) error {
	if op.Config.At("cloud").IsEmpty() {
		op.UsePrior("cloud")
		return nil
	}
	if !op.Config.At("cloud").IsWhollyKnown() {
		// An unknown cloud is taken to stay the same. If it differs at apply, Terraform stops before any change.
		return nil
	}
	cloud, region := op.PriorState.At("cloud.0.name").AsString(), op.PriorState.At("cloud.0.region").AsString()
	wantedRegion := op.Config.At("cloud.0.region").AsString()
	if cloud == "" || region == "" && wantedRegion != "" {
		model, err := op.ModelOf(ctx, op.PriorState)
		if err != nil {
			return lifecycle.AttributeError("cloud", err)
		}
		details, err := model.Details(ctx)
		if err != nil {
			return lifecycle.AttributeError("cloud", err)
		}
		cloud, region = details.Cloud, details.Region
	}
	switch {
	case op.Config.At("cloud.0.name").AsString() != cloud, wantedRegion != "" && !strings.EqualFold(wantedRegion, region):
		op.ForceNew("cloud")
	case wantedRegion == "" || !op.PriorState.At("cloud.0.region").IsEmpty():
		op.Set("cloud.0.region", region)
	}
	return nil
}

func modelTarget(shim.Value) client.Target { return client.Target{Model: true} }

func recordReplacedModel(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedModels.Add(stored.At("id").AsString())
}
