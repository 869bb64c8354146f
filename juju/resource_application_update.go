package juju

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

func refreshApplication(ctx context.Context, op *lifecycle.Operation) error {
	expandLocalCharm(op)
	config, _ := op.MapChanges("config")
	for key, value := range op.NewState.At("config").Map() {
		if canon.IsBareSecretID(value) { // a refresh drops such a value unless it is sent again, as a URI
			config[key] = value
		}
	}
	refresh := client.Refresh{
		Resources: resourceSpec(op), Config: config, Stores: storesOf(op.NewState.At("storage_directives").Map()),
		Managed: op.NewState.At("config").Keys(),
	}
	refresh.Changed = changedResources(op, refresh.Resources)
	if refreshesCharm(op) {
		refresh.Charm = new(charmSpec(op))
	} else if len(refresh.Changed) == 0 {
		return nil
	}
	release, err := op.Model.Refresh(ctx, op.GetString("name"), refresh)
	if err != nil {
		if refresh.Charm == nil {
			return lifecycle.AttributeError("resources", err)
		}
		return err
	}
	rememberImages(op, refresh.Resources, refresh.Changed)
	fillCharm(op, release)
	return nil
}

func updateOptions(ctx context.Context, op *lifecycle.Operation) error {
	set, reset := op.MapChanges("config")
	set, err := op.Model.WithSecretURIs(ctx, op.GetString("name"), set)
	if err != nil {
		return err
	}
	return op.Model.Configure(ctx, op.GetString("name"), set, reset)
}

func updateTrust(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.SetTrust(ctx, op.GetString("name"), op.NewState.At("trust").AsBool())
}

// readOutcome fills in what the plan left for Juju to decide.
func readOutcome(ctx context.Context, op *lifecycle.Operation) error {
	isUnknown := func(path string) bool { return !op.NewState.At(path).IsWhollyKnown() }
	if !slices.ContainsFunc([]string{"principal", "machines", "placement", "storage", "unit_numbers"}, isUnknown) {
		return nil
	}
	outcome, err := op.Model.Outcome(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetIfUnknown("principal", !outcome.Subordinate)
	op.SetIfUnknown("machines", outcome.Machines)
	op.SetIfUnknown("placement", strings.Join(outcome.Machines, ","))
	if isUnknown("storage") {
		stores, err := storesAfterChange(ctx, op, outcome.Stores)
		if err != nil {
			return err
		}
		op.Set("storage", flattenStores(stores))
	}
	if isUnknown("unit_numbers") {
		storeUnitNumbers(op, op.Model.UnitNumbers(outcome.Units, op.NewState.At("units").AsInt()))
	}
	return nil
}
