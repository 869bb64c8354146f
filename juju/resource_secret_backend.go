package juju

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const secretBackendKind = "secret backend"

func resourceSecretBackend() shim.Resource {
	r := &lifecycle.Resource{
		Kind: secretBackendKind, Name: lifecycle.NameFrom("name"), UniqueName: true, Identity: "name",
		ProtocolAttributes: []shim.ProtocolAttribute{secretBackendConfig},
	}
	return r.Define(&schema.Resource{
		Description: "Adds a secret backend, such as Vault, which stores the content of secrets outside the controller. To " +
			"use it, set `secret_backend` on a `juju_model`. Managing a backend needs superuser access, and the controller " +
			"must be able to reach the backend.\n\n" +
			"A backend cannot be destroyed or replaced while it holds secrets. The provider never forces its removal.",

		CreateWithoutTimeout: r.Create(resourceSecretBackendCreate),
		ReadWithoutTimeout:   r.Read(resourceSecretBackendRead),
		UpdateWithoutTimeout: r.Update(resourceSecretBackendUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceSecretBackendDelete),
		Importer:             r.Importer(resourceSecretBackendImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateSecretBackend),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planSecretBackend},
			OnReplace: refuseToReplaceBackendInUse,
			Check:     checkSecretBackend,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.SecretBackendName),
				Description:      "The backend's name. Juju may refuse to rename a backend that holds secrets.",
			},
			"backend_type": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description:      "The backend's type: `vault` or `kubernetes`. A change replaces the resource.",
			},
			"config_wo_version": {
				Type:     schema.TypeInt,
				Optional: true,
				Description: "A version number for `config_wo`. Terraform cannot detect a change to a write-only attribute, " +
					"so change this number whenever the config should be sent to Juju again.",
			},
			"token_rotate_interval": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.TokenRotateInterval),
				Description: "How often Juju rotates the backend's access token, such as `48h`. The minimum is `1h`. By " +
					"default the token is not rotated.",
			},
		},
	})
}

// The SDK has no write-only maps.
var secretBackendConfig = shim.ProtocolAttribute{
	Name: "config_wo", Type: cty.Map(cty.String), Optional: true, Sensitive: true, WriteOnly: true,
	Description: "The backend's complete config, such as Vault's `endpoint` and `token`, as a write-only attribute that is " +
		"stored in neither the plan nor the state. It is required unless the backend was imported. It needs " +
		"`config_wo_version`, and Terraform 1.11 or later.",
}

func resourceSecretBackendCreate(ctx context.Context, op *lifecycle.Operation) error {
	backend := client.SecretBackend{Name: op.GetString("name"), Type: op.GetString("backend_type")}
	backend.TokenRotateInterval, _ = canon.TokenRotateInterval(op.GetString("token_rotate_interval")) // validated
	return op.SetIDIfMayExist(op.Meta.Controller.AddSecretBackend(ctx, backend, op.Config.At("config_wo").Map()), backend.Name)
}

func resourceSecretBackendRead(ctx context.Context, op *lifecycle.Operation) error {
	backend, err := op.Meta.Controller.SecretBackend(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetID(backend.Name)
	op.Set("backend_type", backend.Type)
	switch live := backend.TokenRotateInterval; {
	case canon.TokenRotateIntervalEqual(op.GetString("token_rotate_interval"), live.String()):
	case live == 0:
		op.Set("token_rotate_interval", nil)
	default:
		op.Set("token_rotate_interval", live.String())
	}
	return nil
}

// resourceSecretBackendUpdate sends the config first, since Juju changes nothing while its stored token is refused.
func resourceSecretBackendUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.UpdateStep(updateSecretBackendConfig, "config_wo_version"),
		lifecycle.UpdateStep(updateTokenRotateInterval, "token_rotate_interval"),
		lifecycle.UpdateStep(lifecycle.AwaitOthers(renameSecretBackend), "name"),
	}
}

func resourceSecretBackendDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Meta.Controller.RemoveSecretBackend(ctx, op.GetString("name"))
}

func resourceSecretBackendImport(_ context.Context, op *lifecycle.Operation, id string) error {
	op.Set("name", strings.TrimSpace(id))
	return canon.SecretBackendName(op.GetString("name"))
}

func validateSecretBackend(op *lifecycle.Operation) error {
	config, version := op.Config.At("config_wo"), op.Config.At("config_wo_version")
	if config.IsKnown() && version.IsKnown() && config.IsNull() != version.IsNull() {
		return errors.New("config_wo and config_wo_version must be set together; the version is a number that you change " +
			"along with the config")
	}
	return nil
}

func planSecretBackend(_ context.Context, op *lifecycle.Operation) error {
	switch {
	case !op.Config.At("config_wo_version").IsNull(): // config_wo is no guide, since ignore_changes makes it null
		op.SetExactly("config_wo_version", op.Config.At("config_wo_version")) // the SDK cannot tell 0 from null
	case op.Imported() && !op.PriorState.IsNull(): // generated config leaves write-only values out
		op.UsePrior("config_wo_version")
	default:
		return errors.New("config_wo and config_wo_version must be set")
	}
	op.UsePriorIf("token_rotate_interval", canon.TokenRotateIntervalEqual)
	if op.HasChange("name") {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSecretBackend(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	if err := op.Meta.Controller.Require(ctx, transport.SecretBackends); err != nil || name == "" || !op.PriorState.IsNull() {
		return err
	}
	if _, err := op.Meta.Controller.SecretBackend(ctx, name); err != nil {
		return err
	}
	op.WarnAlreadyExists(name)
	return nil
}

// refuseToReplaceBackendInUse fails the plan if the backend holds secrets, since Delete would fail. If the controller does not
// answer, the refusal is left to Delete.
func refuseToReplaceBackendInUse(ctx context.Context, op *lifecycle.Operation, stored shim.Value) {
	if op.Meta.Controller == nil || lifecycle.ChecksSkipped() {
		return
	}
	name := stored.At("name").AsString()
	if backend, err := op.Meta.Controller.SecretBackend(lifecycle.WithOwnCheckLimit(ctx), name); err == nil && backend.Secrets > 0 {
		op.AddError("", fmt.Sprintf("Refusing to replace secret backend %q", name), "The backend holds secrets, which would "+
			"be lost. Add the new backend under another name, set it as the secret_backend of each model that uses this one, "+
			"and remove this one once Juju has moved the secrets.")
	}
}

func updateSecretBackendConfig(ctx context.Context, op *lifecycle.Operation) error {
	if op.Imported() && op.PriorState.At("config_wo_version").IsNull() { // Juju may have rotated the configured token away
		op.AddWarning("config_wo_version", "The config of imported "+op.Subject()+" is not sent",
			"The first apply after an import only saves config_wo_version in the state, and Juju keeps the backend's current "+
				"config. To send config_wo, change config_wo_version and apply again.")
		return nil
	}
	return op.Meta.Controller.ConfigureSecretBackend(ctx, op.PriorState.At("name").AsString(), op.Config.At("config_wo").Map())
}

func updateTokenRotateInterval(ctx context.Context, op *lifecycle.Operation) error {
	interval, _ := canon.TokenRotateInterval(op.GetString("token_rotate_interval")) // validated
	return op.Meta.Controller.SetTokenRotateInterval(ctx, op.PriorState.At("name").AsString(), interval)
}

func renameSecretBackend(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	interval, _ := canon.TokenRotateInterval(op.GetString("token_rotate_interval")) // validated, and in force by now
	addedRotation, err := op.Meta.Controller.RenameSecretBackend(ctx, op.PriorState.At("name").AsString(), name, interval > 0)
	if err != nil {
		return err
	}
	op.SetID(name)
	if addedRotation {
		if err := op.Meta.Controller.SetTokenRotateInterval(ctx, name, 0); err != nil { // the new name must reach the state
			op.AddWarning("token_rotate_interval", "Could not turn off token rotation for "+op.Subject(),
				lifecycle.FormatDetail(err)+"\n\nJuju needed a rotation interval to rename the backend, so the provider set "+
					"one temporarily. The next apply turns it off.")
		}
	}
	return nil
}
