package juju

import (
	"context"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// planGrantedSecrets plans no change for another spelling of the same secrets, such as a URI for an ID.
func planGrantedSecrets(ctx context.Context, op *lifecycle.Operation) error {
	if written := op.Config.At("granted_secrets"); written.IsKnown() && !written.IsEmpty() && op.HasChange("granted_secrets") {
		if err := op.RequireAtPlan(ctx, transport.Secrets); err != nil {
			return lifecycle.AttributeError("granted_secrets", err)
		}
	}
	if op.PriorState.IsNull() {
		return nil
	}
	op.MarkUnknownIfPartly("granted_secrets")
	added, dropped := secretsOnlyIn(op.NewState, op.PriorState), secretsOnlyIn(op.PriorState, op.NewState)
	if op.NewState.At("granted_secrets").IsWhollyKnown() && len(added) == 0 && len(dropped) == 0 {
		op.UsePrior("granted_secrets")
	}
	return nil
}

// grantSecrets records each grant at once, so that a later apply can revoke it even if this one fails.
func grantSecrets(ctx context.Context, op *lifecycle.Operation) error {
	granted := op.PriorState.At("granted_secrets").Strings()
	for _, id := range secretsOnlyIn(op.NewState, op.PriorState) {
		err := op.Model.GrantSecret(ctx, id, op.GetString("name"))
		if err == nil || client.IsUnanswered(err) { // the next Read drops a grant that was not made
			granted = append(granted, id)
			op.SetPartial("granted_secrets", granted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func revokeSecrets(ctx context.Context, op *lifecycle.Operation) error {
	for _, id := range secretsOnlyIn(op.PriorState, op.NewState) {
		if err := op.Model.RevokeSecret(ctx, id, op.GetString("name")); err != nil {
			return err
		}
	}
	return nil
}

// readGrantedSecrets drops the secrets that the application can no longer read.
func readGrantedSecrets(op *lifecycle.Operation, granted []string) {
	op.Set("granted_secrets", slices.DeleteFunc(op.NewState.At("granted_secrets").Strings(), func(stored string) bool {
		id, _ := canon.SecretID(stored)
		return id != "" && !slices.Contains(granted, id)
	}))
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
