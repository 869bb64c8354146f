package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// backendUnclaimedKey is true while only an import has stored secret_backend. Leaving
// the attribute out must then not move the model's secrets back to the default backend.
const backendUnclaimedKey shim.PrivateKey[bool] = "secret_backend_unclaimed"

func planModelSecretBackend(ctx context.Context, op *lifecycle.Operation) error {
	kubernetes := op.PriorState.At("type").AsString() == "caas"
	op.UsePriorIf("secret_backend", func(written, stored string) bool {
		if written == "" {
			return backendUnclaimedKey.Get(op.Request)
		}
		if stored == "" && op.Imported() { // an import does not store the default
			if model, err := op.ModelOf(ctx, op.PriorState); err == nil {
				stored, _ = model.SecretBackend(ctx) // without it, the plan sets the backend again
			}
		}
		return canon.SecretBackendEqual(written, stored, kubernetes)
	})
	return nil
}

func checkModelSecretBackend(ctx context.Context, op *lifecycle.Operation) error {
	if !op.HasChange("secret_backend") {
		return nil
	}
	err := requireSecretBackend(ctx, op)
	switch {
	case !client.IsNotFound(err):
		return err
	case op.PlansToChange(ctx, op.GetString("secret_backend"), secretBackendKind):
		return nil
	}
	return lifecycle.AttributeError("secret_backend", lifecycle.MissingError(err))
}

// requireSecretBackend fails unless the backend exists. Create calls it first, since a later failure would taint the model.
func requireSecretBackend(ctx context.Context, op *lifecycle.Operation) error {
	name, controller := op.GetString("secret_backend"), op.Meta.Controller
	if name == "" {
		return nil
	}
	if err := controller.Require(ctx, transport.ModelSecretBackend); err != nil {
		return lifecycle.AttributeError("secret_backend", err)
	}
	listed, err := controller.Can(ctx, transport.SecretBackends) // JAAS does not list them
	if err == nil && listed && !canon.IsBuiltInSecretBackend(name) {
		_, err = controller.SecretBackend(ctx, name)
	}
	return lifecycle.AttributeError("secret_backend", err)
}

func updateModelSecretBackend(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	if op.GetString("secret_backend") == "" && op.NewState.At("config").Map()[client.SecretBackendKey] != "" {
		return nil // the setting has moved into config, and a reset would move the secrets
	}
	err := lifecycle.AwaitOthers(func(ctx context.Context, op *lifecycle.Operation) error {
		return lifecycle.BlockedIfMissing(model.ChooseSecretBackend(ctx, op.GetString("secret_backend")))
	})(ctx, op)
	if err == nil {
		backendUnclaimedKey.Set(op.Request, false)
	}
	return err
}

func storeModelSecretBackend(op *lifecycle.Operation, model *client.Model, live string) {
	switch stored := op.GetString("secret_backend"); {
	case op.Importing && live != "" && !canon.IsBuiltInSecretBackend(live):
		op.Set("secret_backend", live)
		backendUnclaimedKey.Set(op.Request, true)
	case stored != "" && !canon.SecretBackendEqual(stored, live, model.Kubernetes()):
		op.Set("secret_backend", live)
	}
}
