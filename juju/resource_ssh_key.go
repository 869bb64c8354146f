package juju

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceSSHKey() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "SSH key", Name: sshKeyName, InModel: true,

		Identity: "id", List: listSSHKeys(),
	}
	return r.Define(&schema.Resource{
		Description: "Authorizes an SSH public key on every machine of a model. Juju does not remove a model's last key. If " +
			"you destroy that key, it stays in the model and you get a warning. A later `juju_ssh_key` with the same key " +
			"manages it again, without an import.",

		CreateWithoutTimeout: r.Create(resourceSSHKeyCreate),
		ReadWithoutTimeout:   r.Read(resourceSSHKeyRead),
		UpdateWithoutTimeout: r.Update(resourceSSHKeyUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceSSHKeyDelete),
		Importer:             r.Importer(resourceSSHKeyImport),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planSSHKey},
			Check: checkSSHKey,
		}),

		SchemaVersion:  1,
		StateUpgraders: r.StateUpgraders(1, nil),

		Schema: map[string]*schema.Schema{
			"payload": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(client.ParseSSHKey),
				Description: "The public key, as one line of an `authorized_keys` file. If you change it, the new key is " +
					"added before the old one is removed.",
			},
		},
	})
}

func resourceSSHKeyCreate(ctx context.Context, op *lifecycle.Operation) error {
	key, err := sshKeyOf(op.NewState)
	if err != nil {
		return err
	}
	return op.SetIDIfMayExist(op.Model.AddSSHKey(ctx, key), op.Model.SSHKeyID(key))
}

// resourceSSHKeyRead goes by the key itself: the comment in an old ID may since have passed to another.
func resourceSSHKeyRead(ctx context.Context, op *lifecycle.Operation) error {
	stored, err := sshKeyOf(op.NewState)
	if err != nil {
		return err
	}
	key, err := op.Model.SSHKey(ctx, stored.Fingerprint)
	if err != nil {
		return err
	}
	op.SetID(op.Model.SSHKeyID(key))
	holds, err := op.Model.SSHKeyHolds(ctx, key, stored)
	if err == nil && !holds {
		op.Set("payload", key.Line)
	}
	return err
}

func resourceSSHKeyUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(swapSSHKey, "payload")}
}

func resourceSSHKeyDelete(ctx context.Context, op *lifecycle.Operation) error {
	key, err := sshKeyOf(op.NewState)
	if err != nil {
		return err
	}
	if err = op.Model.RemoveSSHKey(ctx, key); errors.Is(err, client.ErrLastSSHKey) {
		op.AddWarning("", "The "+op.Subject()+" stays in Juju", lifecycle.FormatDetail(err)+" Unless this run goes on to add another "+
			"key, this key can still be used to log in until you remove it by hand or destroy the model.")
		return nil
	}
	return err
}

func resourceSSHKeyImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	rest, prefixed := strings.CutPrefix(strings.TrimSpace(id), "sshkey:")
	parts, err := lifecycle.SplitID(rest, "MODEL:KEY")
	if !prefixed || err != nil {
		return lifecycle.MalformedIDError(id, "sshkey:MODEL:FINGERPRINT or sshkey:MODEL:COMMENT")
	}
	if err := op.UseModel(ctx, parts[0]); err != nil {
		return err
	}
	key, err := op.Model.SSHKey(ctx, parts[1])
	op.Set("payload", key.Line)
	return err
}

func sshKeyName(object shim.Value) string {
	key, _ := sshKeyOf(object)
	return sshKeyDisplayName(key)
}

func sshKeyDisplayName(key client.SSHKey) string {
	return cmp.Or(canon.SSHKeyComment(key.Line), key.Fingerprint)
}

func sshKeyOf(object shim.Value) (client.SSHKey, error) {
	key, err := client.ParseSSHKey(object.At("payload").AsString())
	return key, lifecycle.AttributeError("payload", err)
}

func planSSHKey(_ context.Context, op *lifecycle.Operation) error {
	op.UsePriorIf("payload", canon.SSHKeyEqual)
	if !op.PriorState.IsNull() && op.HasChange("payload") {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSSHKey(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() || !op.NewState.At("payload").IsWhollyKnown() {
		return nil
	}
	key, err := sshKeyOf(op.NewState)
	if err != nil {
		return err
	}
	if _, err = op.Model.SSHKey(ctx, key.Fingerprint); err != nil {
		return err
	}
	left, err := op.Model.IsLeftSSHKey(ctx, key)
	if err == nil && !left {
		op.WarnAlreadyExists(op.Model.SSHKeyID(key))
	}
	return err
}

func swapSSHKey(ctx context.Context, op *lifecycle.Operation) error {
	old, oldErr := sshKeyOf(op.PriorState)
	key, err := sshKeyOf(op.NewState)
	if err = cmp.Or(oldErr, err); err == nil {
		err = op.Model.SwapSSHKey(ctx, old, key)
	}
	if err == nil {
		op.SetID(op.Model.SSHKeyID(key))
	}
	return err
}
