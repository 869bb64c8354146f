package juju

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// readPriorApplication asks the controller about the stored application, for the few plans that the state cannot decide.
func readPriorApplication(ctx context.Context, op *lifecycle.Operation) (*client.Application, error) {
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return nil, err
	}
	return model.Application(ctx, op.PriorState.At("name").AsString())
}

// planApplicationName names a new application after its charm, unless the configuration names it.
func planApplicationName(_ context.Context, op *lifecycle.Operation) error {
	if charm := op.NewState.At(charmName); op.PriorState.IsNull() && op.Config.At("name").IsNull() && charm.IsWhollyKnown() {
		op.Set("name", client.CharmName(charm.AsString()))
	}
	return nil
}

func planOptions(ctx context.Context, op *lifecycle.Operation) error {
	op.PlanMap("config", lifecycle.MapRules{Live: func() map[string]lifecycle.RemoteValue {
		app, _ := readPriorApplication(ctx, op) // without it, the plan sets the options again
		return optionValues(app)
	}})
	return nil
}

// planArchitecture replaces an application whose constraints ask for another arch, which Juju cannot change.
func planArchitecture(ctx context.Context, op *lifecycle.Operation) error {
	wanted := canon.ConstraintsArch(op.GetString("constraints"))
	if op.PriorState.IsNull() || wanted == "" || wanted == canon.ConstraintsArch(op.PriorState.At("constraints").AsString()) {
		return nil
	}
	app, err := readPriorApplication(ctx, op)
	switch {
	case client.IsNotFound(err):
	case err != nil:
		return lifecycle.AttributeError("constraints", fmt.Errorf("finding the application's current architecture: %w", err))
	case app.Arch != "" && app.Arch != wanted:
		op.ForceNew("constraints")
	}
	return nil
}

// recordPlannedApplication tells the integrations, offers and ports that are planned later what happens to their application.
func recordPlannedApplication(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		// If the state has an application of this name, it is about to be destroyed, as when its resource has a new address.
		op.Meta.Planned.ReplacedApplications.Add(op.GetString("model_uuid"), op.GetString("name"))
		return nil
	}
	model, name := lifecycle.StoredModelRef(op.PriorState), op.PriorState.At("name").AsString()
	op.Meta.Planned.SetCharm(model, name, lifecycle.PlannedCharm{Changes: refreshesCharm(op)})
	if gainsUnits(op) {
		op.Meta.Planned.GrowingApplications.Add(model, name)
	}
	return nil
}

func recordReplacedApplication(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	model, name := lifecycle.StoredModelRef(stored), stored.At("name").AsString()
	op.Meta.Planned.ReplacedApplications.Add(model, name)
	op.Meta.Planned.SetCharm(model, name, lifecycle.PlannedCharm{Changes: true})
}

// applicationNamedBy returns the lifecycle.Resource.Applications of a type that names one application, in the attribute at path.
func applicationNamedBy(path string) func(shim.Value) []string {
	return func(object shim.Value) []string { return []string{object.At(path).AsString()} }
}
