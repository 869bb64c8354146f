package juju

import (
	"context"
	"errors"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// planImportedLogins plans no change for the registry_credentials that an imported application's images have already.
// Juju does not reveal them, so an import stores none, but each image's fingerprint covers its login.
func planImportedLogins(ctx context.Context, op *lifecycle.Operation) error {
	unstored := op.Imported() && !op.PriorState.IsNull() && op.PriorState.At("registry_credentials").IsEmpty()
	if !unstored || !op.HasChange("registry_credentials") || op.HasChange("resources") || !op.AllKnown("registry_credentials") {
		return nil
	}
	live, spec := importedResourceValues(ctx, op), client.ResourceSpec{Logins: loginsOf(op.Config)}
	for name, source := range op.Config.At("resources").Map() {
		if value, exists := live[name]; spec.LoginFor(source) != (client.RegistryLogin{}) && (!exists || !value.Holds(source)) {
			return nil
		}
	}
	op.UsePrior("registry_credentials")
	return nil
}

// keepImportedLocalCharm refuses to refresh an imported local charm to whatever Charmhub has under its name. Without the
// charm's file, the configuration has only that name.
func keepImportedLocalCharm(_ context.Context, op *lifecycle.Operation) error {
	if !op.Imported() || op.PriorState.IsNull() || !refreshesCharm(op) || len(op.ForceNewPaths()) > 0 {
		return nil
	}
	withoutFile := op.PriorState.At("effective_channel").IsEmpty() && op.PriorState.At("charm_hash").IsEmpty()
	if withoutFile && op.Config.At(charmPath).IsEmpty() && op.Config.At(charmChannel).IsEmpty() {
		return lifecycle.AttributeError("charm", errors.New("the application was imported with a local charm, and refreshing "+
			"it needs the charm's file: set charm.path, and remove it from ignore_changes if it is listed there. To switch "+
			"to the charm of the same name in Charmhub, set charm.channel"))
	}
	return nil
}
