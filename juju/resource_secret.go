package juju

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const secretURIDescription = "The secret's URI, such as `secret:coj8mulh8b41e8nv6p90`. Use this form in an application's `config`."

func resourceSecret() shim.Resource {
	r := &lifecycle.Resource{
		Kind:               "secret",
		Name:               lifecycle.NameFrom("name", "secret_id"),
		InModel:            true,
		Target:             secretTarget,
		ProtocolAttributes: []shim.ProtocolAttribute{writeOnlyValue},

		Identity: "id", List: listSecrets(),
	}
	return r.Define(&schema.Resource{
		Description: "A secret that charms can read once it is granted to their applications. Write access to the model is " +
			"enough to manage one. Before Juju 3.6, a change made to the content outside Terraform is detected only if the " +
			"provider's user is an admin of the model.",

		CreateWithoutTimeout: r.Create(resourceSecretCreate),
		ReadWithoutTimeout:   r.Read(resourceSecretRead),
		UpdateWithoutTimeout: r.Update(resourceSecretUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceSecretDelete),
		Importer:             r.Importer(resourceSecretImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateSecret),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planSecret, lifecycle.Requires(transport.Secrets)},
			Check: checkSecret,
		}),

		SchemaVersion:  1,
		StateUpgraders: r.StateUpgraders(1, upgradeSecret),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The secret's name, which must be unique in the model.",
			},
			"info": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "A description of the secret.",
			},
			"value": {
				Type:      schema.TypeMap,
				Optional:  true,
				Sensitive: true,
				Elem:      &schema.Schema{Type: schema.TypeString},
				Description: "The secret's content, as keys and values. Terraform stores it in the state; to avoid that, use " +
					"`value_wo`. One of the two is required, unless the secret was imported.",
			},
			"value_wo_version": {
				Type:     schema.TypeInt,
				Optional: true,
				Description: "A version number for `value_wo`. Terraform cannot detect a change to a write-only attribute, " +
					"so change this number whenever the content should be sent to Juju again.",
			},
			"secret_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The secret's ID, such as `coj8mulh8b41e8nv6p90`.",
			},
			"secret_uri": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: secretURIDescription,
			},
		},
	})
}

func resourceSecretCreate(ctx context.Context, op *lifecycle.Operation) error {
	token := client.NewIdempotencyToken()
	id, err := op.Model.CreateSecret(ctx, op.GetString("name"), op.GetString("info"), writtenSecretValue(op), token)
	sentRevisionKey.Set(op.Request, 1)
	if id == "" {
		return op.SetIDIfMayExist(err, op.Model.UUID, string(token))
	}
	storeSecretID(op, id)
	op.RemoveToken(ctx, token, func(ctx context.Context) error { return op.Model.SetSecretInfo(ctx, id, op.GetString("info")) })
	return err
}

func resourceSecretRead(ctx context.Context, op *lifecycle.Operation) error {
	secret, err := storedSecret(ctx, op)
	if err != nil {
		return err
	}
	storeSecretID(op, secret.ID)
	for path, live := range map[string]string{"name": secret.Name, "info": secret.Info} {
		if op.Manages(path) {
			op.Set(path, live)
		}
	}
	if !op.NewState.At("value_wo_version").IsNull() {
		// The state does not hold the content, so only its revision shows a change.
		if sent := sentRevisionKey.Get(op.Request); sent != 0 && sent != secret.Revision {
			op.Set("value_wo_version", nil)
		}
		return nil
	}
	if !op.Manages("value") || secret.Holds(op.NewState.At("value").Map()) {
		return nil
	}
	return readSecretValue(ctx, op, secret)
}

func resourceSecretUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.UpdateStep(lifecycle.AwaitOthers(renameSecret), "name"),
		lifecycle.UpdateStep(updateSecretInfo, "info"),
		lifecycle.UpdateStep(updateSecretValue, "value", "value_wo_version"),
	}
}

func resourceSecretDelete(ctx context.Context, op *lifecycle.Operation) error {
	if id := op.GetString("secret_id"); id != "" {
		return op.Model.RemoveSecret(ctx, id, op.Removal())
	}
	secret, err := storedSecret(ctx, op)
	if err != nil {
		return err
	}
	return op.Model.RemoveSecret(ctx, secret.ID, op.Removal())
}

func resourceSecretImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	secret, err := secretToImport(ctx, op, id)
	op.Set("secret_id", secret.ID)
	return err
}

func upgradeSecret(stored lifecycle.RawState) {
	stored["secret_uri"] = canon.SecretURI(stored.GetString("secret_id"))
}

// The SDK has no write-only maps.
var writeOnlyValue = shim.ProtocolAttribute{
	Name: "value_wo", Type: cty.Map(cty.String), Optional: true, Sensitive: true, WriteOnly: true,
	Description: "The secret's content, as a write-only attribute that is stored in neither the plan nor the state. It " +
		"requires `value_wo_version`, and Terraform 1.11 or later. If an admin of the model imports the secret, its content " +
		"is in the state, as `value`, until the next apply.",
}

// sentRevisionKey holds the revision of the content that was last sent, by which Read notices
// a change to a write-only value. A checksum would let a short secret be guessed from the state.
const sentRevisionKey shim.PrivateKey[int] = "revision"

var errEmptySecret = errors.New("value_wo or value must be set, with at least one key")

func validateSecret(op *lifecycle.Operation) error {
	plain, writeOnly, version := op.Config.At("value"), op.Config.At("value_wo"), op.Config.At("value_wo_version")
	given := func(v shim.Value) bool { return v.IsKnown() && !v.IsNull() }
	switch {
	case given(plain) && given(writeOnly):
		return errors.New("value_wo and value cannot both be set")
	case plain.IsEmpty() && writeOnly.IsEmpty() && (given(plain) || given(writeOnly)):
		return errEmptySecret
	case given(writeOnly) && version.IsNull():
		return errors.New("value_wo needs value_wo_version, a number that you change along with the content")
	case writeOnly.IsNull() && given(version):
		return lifecycle.AttributeError("value_wo_version", errors.New("value_wo_version has no effect without value_wo"))
	}
	return nil
}

func planSecret(ctx context.Context, op *lifecycle.Operation) error {
	switch {
	case !op.Config.At("value").IsNull(), !op.Config.At("value_wo").IsNull(),
		!op.PriorState.IsNull() && op.Config.At("value_wo_version").IsSet(): // ignore_changes makes value_wo null
		op.PlanMap("value", lifecycle.MapRules{Live: func() map[string]lifecycle.RemoteValue { return provenSecretValue(ctx, op) }})
	case op.Imported() && !op.PriorState.IsNull(): // generated config leaves sensitive values out
		op.UsePrior("value", "value_wo_version")
		return nil
	default:
		return errEmptySecret
	}
	op.SetExactly("value_wo_version", op.Config.At("value_wo_version")) // the SDK cannot tell 0 from null
	return nil
}

// provenSecretValue returns the configured content if Juju's checksum proves that the secret has it.
// An import by a user who may not read the content stores none to compare with.
func provenSecretValue(ctx context.Context, op *lifecycle.Operation) map[string]lifecycle.RemoteValue {
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return nil
	}
	written := op.Config.At("value").Map()
	if secret, err := model.Secret(ctx, op.PriorState.At("secret_id").AsString()); err != nil || !secret.Holds(written) {
		return nil // the plan then sets the content again
	}
	return lifecycle.PlainValues(written)
}

func checkSecret(ctx context.Context, op *lifecycle.Operation) error {
	if name := op.GetString("name"); name != "" && op.PriorState.IsNull() {
		if _, err := op.Model.SecretNamed(ctx, name); err != nil {
			return err
		}
		op.WarnAlreadyExists(op.Model.UUID + ":" + name)
	}
	return op.CheckRename()
}

func writtenSecretValue(op *lifecycle.Operation) client.SecretValue {
	if writeOnly := op.Config.At("value_wo"); !writeOnly.IsNull() {
		return writeOnly.Map()
	}
	return op.NewState.At("value").Map()
}

func storedSecret(ctx context.Context, op *lifecycle.Operation) (client.Secret, error) {
	if token, unconfirmed := client.ParseIdempotencyToken(strings.TrimPrefix(op.GetString("id"), op.Model.UUID+":")); unconfirmed {
		return op.Model.SecretByToken(ctx, token)
	}
	if id := op.GetString("secret_id"); id != "" {
		return op.Model.Secret(ctx, id)
	}
	return op.Model.SecretNamed(ctx, op.GetString("name")) // state may also hold an unconfirmed secret by its name
}

func storeSecretID(op *lifecycle.Operation, id string) {
	op.SetID(op.Model.UUID, id)
	op.Set("secret_id", id)
	op.Set("secret_uri", canon.SecretURI(id))
}

func renameSecret(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.RenameSecret(ctx, op.GetString("secret_id"), op.GetString("name"))
}

func updateSecretInfo(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.SetSecretInfo(ctx, op.GetString("secret_id"), op.GetString("info"))
}

func updateSecretValue(ctx context.Context, op *lifecycle.Operation) error {
	id := op.GetString("secret_id")
	if err := op.Model.SetSecretValue(ctx, id, writtenSecretValue(op)); err != nil || op.Config.At("value_wo").IsNull() {
		return err
	}
	secret, err := op.Model.Secret(ctx, id)
	if err == nil {
		sentRevisionKey.Set(op.Request, secret.Revision)
	}
	return err
}

// readSecretValue stores Juju's content when its checksum differs or is missing. If the user may
// not read changed content, the stored value is cleared, so that the next apply sends it again.
func readSecretValue(ctx context.Context, op *lifecycle.Operation, secret client.Secret) error {
	value, err := op.Model.RevealSecret(ctx, secret.ID)
	switch {
	case client.IsDenied(err) && secret.Checksum == "":
		return nil
	case err != nil && !client.IsDenied(err):
		return err
	}
	for key, content := range value {
		value[key] = strings.ToValidUTF8(content, "\uFFFD") // Terraform holds only text
	}
	op.Set("value", value)
	return nil
}

// secretToImport finds a secret by its name or, failing that, by its ID.
func secretToImport(ctx context.Context, op *lifecycle.Operation, id string) (client.Secret, error) {
	parts, err := op.ImportInModel(ctx, id, "MODEL:SECRET_NAME_OR_ID")
	if err != nil {
		return client.Secret{}, err
	}
	// The list is searched here because SecretNamed reads it again after a miss, which would happen for every import by ID.
	all, err := op.Model.Secrets(ctx)
	if err != nil {
		return client.Secret{}, err
	}
	isName := slices.ContainsFunc(all, func(secret client.Secret) bool { return secret.Name == parts[0] })
	if _, malformed := canon.SecretID(parts[0]); !isName && malformed == nil {
		return op.Model.Secret(ctx, parts[0])
	}
	return op.Model.SecretNamed(ctx, parts[0])
}

func secretTarget(stored shim.Value) client.Target {
	return client.Target{Secret: stored.At("secret_id").AsString()}
}
