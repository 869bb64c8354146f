package juju

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// updateApplication changes the charm before what the charm declares, and the settings of units before their number.
func updateApplication(op *operation) []step {
	name := op.text("name")
	revoked := secretsOnlyIn(op.Prior, op.State)
	return []step{
		grantStep(op),
		on("charm charm_hash effective_channel resources resource_hashes registry_credentials", func(ctx context.Context) error {
			return refreshApplication(ctx, op)
		}),
		on("config", func(ctx context.Context) error {
			set, reset := op.mapChanges("config")
			return op.model.Configure(ctx, name, set, reset)
		}),
		on("trust", func(ctx context.Context) error { return op.model.SetTrust(ctx, name, op.State.At("trust").Bool()) }),
		on("constraints", func(ctx context.Context) error { return op.model.Constrain(ctx, name, op.text("constraints")) }),
		on("storage_directives", func(ctx context.Context) error { return updateStores(ctx, op) }),
		on("endpoint_bindings", func(ctx context.Context) error {
			return op.model.Bind(ctx, name, bindingsOf(op.State.At("endpoint_bindings")))
		}),
		on("units machines placement", func(ctx context.Context) error {
			return op.model.Scale(ctx, name, layoutToApply(op), op.removal())
		}),
		exposeStep(op),
		on("granted_secrets", func(ctx context.Context) error {
			for _, id := range revoked {
				if err := op.model.RevokeSecret(ctx, id, name); err != nil {
					return err
				}
			}
			return nil
		}),
		outcomeStep(op),
	}
}

func refreshApplication(ctx context.Context, op *operation) error {
	config, _ := op.mapChanges("config")
	refresh := client.Refresh{Resources: resourceSpec(op), Config: config, Stores: storesOf(op.State.At("storage_directives").Map())}
	refresh.Changed = changedResources(op, refresh.Resources)
	if refreshesCharm(op) {
		refresh.Charm = new(charmSpec(op))
	} else if len(refresh.Changed) == 0 {
		return nil
	}
	release, err := op.model.Refresh(ctx, op.text("name"), refresh)
	if err != nil {
		if refresh.Charm == nil {
			return at("resources", err)
		}
		return err
	}
	rememberImages(op, refresh.Resources, refresh.Changed)
	fillCharm(op, release)
	return nil
}

func grantStep(op *operation) step {
	return on("granted_secrets", func(ctx context.Context) error {
		for _, id := range secretsOnlyIn(op.State, op.Prior) {
			if err := op.model.GrantSecret(ctx, id, op.text("name")); err != nil {
				return err
			}
		}
		return nil
	})
}

// secretsOnlyIn lists the IDs that one object's granted_secrets has and the other's lacks.
func secretsOnlyIn(object, other shim.Value) []string {
	others := secretIDs(other)
	return slices.DeleteFunc(secretIDs(object), func(id string) bool { return slices.Contains(others, id) })
}

func secretIDs(object shim.Value) (ids []string) {
	for _, written := range object.At("granted_secrets").Strings() {
		if id, err := canon.SecretID(written); err == nil && id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// outcomeStep reads what the plan left for Juju to decide.
func outcomeStep(op *operation) step {
	return on("", func(ctx context.Context) error {
		open := func(path string) bool { return !op.State.At(path).Known() }
		if !slices.ContainsFunc([]string{"principal", "machines", "placement", "storage"}, open) {
			return nil
		}
		outcome, err := op.model.Outcome(ctx, op.text("name"))
		if err != nil {
			return err
		}
		op.Fill("principal", !outcome.Subordinate)
		op.Fill("machines", outcome.Machines)
		op.Fill("placement", strings.Join(outcome.Machines, ","))
		op.Fill("storage", flattenStores(outcome.Stores))
		return nil
	})
}
