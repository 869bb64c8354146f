package juju

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_secret"] = resourceSecret }

func resourceSecret() *resource {
	return &resource{
		Kind: "secret", Name: nameAt("name", "secret_id"), InModel: true, Version: 1,
		Description: "A secret that charms can read once it is granted to their applications. Write access to the model is enough to manage one. " +
			"Before Juju 3.6, only a model's admin notices content that was changed elsewhere.",
		Schema: attributes{
			"name":  text("The secret's name, which no other secret of the model may have.", optional),
			"info":  text("A description of the secret.", optional),
			"value": textMap("The secret's content, which Terraform keeps in its state. Set this or `value_wo`; only an imported secret can do without both.", optional, sensitive),
			"value_wo_version": number("Goes with `value_wo`, whose changes Terraform cannot see: change this number to send the content again.",
				optional),
			"secret_id":  text("The secret's ID, such as `coj8mulh8b41e8nv6p90`.", computed),
			"secret_uri": text("The ID with `secret:` before it, as a charm's config takes it.", computed),
		},
		Extras: []shim.Extra{{
			Name: "value_wo", Type: cty.Map(cty.String), Sensitive: true, WriteOnly: true,
			Description: "The secret's content, kept out of the plan and the state. It needs `value_wo_version`, and Terraform 1.11 or later. " +
				"An import by a model's admin stores the content as `value` until the next apply.",
		}},
		Upgrade:  func(stored storedObject) { stored["secret_uri"] = canon.SecretURI(stored.text("secret_id")) },
		Validate: validateSecret, Plan: planSecret, Check: checkSecret,
		Create: createSecret, Read: readSecret, Update: updateSecret, Delete: deleteSecret, Import: importSecret,
	}
}

var errEmptySecret = errors.New("value_wo or value must hold at least one key")

func validateSecret(op *operation) error {
	plain, writeOnly, version := op.Config.At("value"), op.Config.At("value_wo"), op.Config.At("value_wo_version")
	given := func(v shim.Value) bool { return v.Raw().IsKnown() && !v.Null() }
	switch {
	case given(plain) && given(writeOnly):
		return errors.New("value_wo and value cannot both be set")
	case plain.Blank() && writeOnly.Blank() && (given(plain) || given(writeOnly)):
		return errEmptySecret
	case given(writeOnly) && version.Null():
		return errors.New("value_wo needs value_wo_version, a number that you change along with the content")
	case writeOnly.Null() && given(version):
		return at("value_wo_version", errors.New("value_wo_version has no effect without value_wo"))
	}
	return nil
}

func planSecret(_ context.Context, op *operation) error {
	switch {
	case !op.Config.At("value").Null() || !op.Config.At("value_wo").Null():
		op.planMap("value", mapRules{})
	case op.Memory.Imported && !op.Prior.Null(): // generated config leaves sensitive values out
		op.Keep("value", "value_wo_version")
		return nil
	default:
		return errEmptySecret
	}
	op.SetExactly("value_wo_version", op.Config.At("value_wo_version")) // the SDK cannot tell 0 from null
	return nil
}

func checkSecret(ctx context.Context, op *operation) error {
	if name := op.text("name"); name != "" && op.Prior.Null() {
		if _, err := op.model.SecretNamed(ctx, name); err != nil {
			return err
		}
		op.warnTaken(op.model.UUID + ":" + name)
	}
	return nil
}

func writtenSecretValue(op *operation) client.SecretValue {
	if writeOnly := op.Config.At("value_wo"); !writeOnly.Null() {
		return writeOnly.Map()
	}
	return op.State.At("value").Map()
}

func createSecret(ctx context.Context, op *operation) error {
	mark := client.NewIdempotencyToken()
	id, err := op.model.CreateSecret(ctx, op.text("name"), op.text("info"), writtenSecretValue(op), mark)
	op.Memory.Revision = 1
	if id == "" {
		return op.created(err, op.model.UUID, string(mark))
	}
	storeSecretID(op, id)
	op.unmark(ctx, mark, func(ctx context.Context) error { return op.model.SetSecretInfo(ctx, id, op.text("info")) })
	return err
}

func storedSecret(ctx context.Context, op *operation) (client.Secret, error) {
	if mark, unconfirmed := client.ParseIdempotencyToken(strings.TrimPrefix(op.text("id"), op.model.UUID+":")); unconfirmed {
		return op.model.SecretByToken(ctx, mark)
	}
	if id := op.text("secret_id"); id != "" {
		return op.model.Secret(ctx, id)
	}
	return op.model.SecretNamed(ctx, op.text("name")) // state may also hold an unconfirmed secret by its name
}

func deleteSecret(ctx context.Context, op *operation) error {
	if id := op.text("secret_id"); id != "" {
		return op.model.RemoveSecret(ctx, id)
	}
	secret, err := storedSecret(ctx, op)
	if err != nil {
		return err
	}
	return op.model.RemoveSecret(ctx, secret.ID)
}

func storeSecretID(op *operation, id string) {
	op.setID(op.model.UUID, id)
	op.Set("secret_id", id)
	op.Set("secret_uri", canon.SecretURI(id))
}

func updateSecret(op *operation) []step {
	id := op.text("secret_id")
	return []step{
		on("name", func(ctx context.Context) error { return op.model.RenameSecret(ctx, id, op.text("name")) }),
		on("info", func(ctx context.Context) error { return op.model.SetSecretInfo(ctx, id, op.text("info")) }),
		on("value value_wo_version", func(ctx context.Context) error {
			if err := op.model.SetSecretValue(ctx, id, writtenSecretValue(op)); err != nil || op.Config.At("value_wo").Null() {
				return err
			}
			secret, err := op.model.Secret(ctx, id)
			if err == nil {
				op.Memory.Revision = secret.Revision
			}
			return err
		}),
	}
}

func readSecret(ctx context.Context, op *operation) error {
	secret, err := storedSecret(ctx, op)
	if err != nil {
		return err
	}
	storeSecretID(op, secret.ID)
	for path, live := range map[string]string{"name": secret.Name, "info": secret.Info} {
		if op.tracks(path) {
			op.Set(path, live)
		}
	}
	if !op.State.At("value_wo_version").Null() {
		// The state does not hold the content, so only its revision shows a change.
		if sent := op.Memory.Revision; sent != 0 && sent != secret.Revision {
			op.Set("value_wo_version", nil)
		}
		return nil
	}
	if !op.tracks("value") || secret.Holds(op.State.At("value").Map()) {
		return nil
	}
	return readSecretValue(ctx, op, secret)
}

// readSecretValue stores content that the checksum does not vouch for. A user
// who may not see it forgets the stored one, so that the plan's is sent again.
func readSecretValue(ctx context.Context, op *operation, secret client.Secret) error {
	value, err := op.model.RevealSecret(ctx, secret.ID)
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

func importSecret(ctx context.Context, op *operation, id string) error {
	secret, err := secretToImport(ctx, op, id)
	op.Set("secret_id", secret.ID)
	return err
}

// secretToImport finds a secret by its name or, failing that, by its ID.
func secretToImport(ctx context.Context, op *operation, id string) (client.Secret, error) {
	parts, err := op.importInModel(ctx, id, "MODEL:SECRET_NAME_OR_ID")
	if err != nil {
		return client.Secret{}, err
	}
	secret, err := op.model.SecretNamed(ctx, parts[0])
	if _, malformed := canon.SecretID(parts[0]); client.IsNotFound(err) && malformed == nil {
		return op.model.Secret(ctx, parts[0])
	}
	return secret, err
}
