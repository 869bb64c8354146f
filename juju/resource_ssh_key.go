package juju

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_ssh_key"] = resourceSSHKey }

func resourceSSHKey() *resource {
	return &resource{
		Kind: "SSH key", InModel: true, Version: 1,
		Name: func(object shim.Value) string {
			key, _ := sshKeyOf(object)
			return cmp.Or(canon.SSHKeyComment(key.Line), key.Fingerprint)
		},
		Description: "A public key that may log in to every machine of a model. " +
			"Juju does not remove a model's last key: destroying that one leaves it in place, with a warning.",
		Schema: attributes{
			"payload": text("The public key, as one line of an `authorized_keys` file. A new key is added before the old one is removed.",
				required, parsedBy(client.ParseSSHKey)),
		},
		Plan: planSSHKey, Check: checkSSHKey,
		Create: createSSHKey, Read: readSSHKey, Update: updateSSHKey, Delete: deleteSSHKey, Import: importSSHKey,
	}
}

func sshKeyOf(object shim.Value) (client.SSHKey, error) {
	key, err := client.ParseSSHKey(object.At("payload").String())
	return key, at("payload", err)
}

func planSSHKey(_ context.Context, op *operation) error {
	op.keepIf("payload", canon.SSHKeyEqual)
	if !op.Prior.Null() && op.Changes("payload") {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func checkSSHKey(ctx context.Context, op *operation) error {
	if !op.Prior.Null() || !op.State.At("payload").Known() {
		return nil
	}
	key, err := sshKeyOf(op.State)
	if err != nil {
		return err
	}
	if _, err = op.model.SSHKey(ctx, key.Fingerprint); err == nil {
		op.warnTaken(op.model.SSHKeyID(key))
	}
	return err
}

func createSSHKey(ctx context.Context, op *operation) error {
	key, err := sshKeyOf(op.State)
	if err != nil {
		return err
	}
	return op.created(op.model.AddSSHKey(ctx, key), op.model.SSHKeyID(key))
}

// readSSHKey goes by the key itself: the comment in an old ID may since have passed to another.
func readSSHKey(ctx context.Context, op *operation) error {
	stored, err := sshKeyOf(op.State)
	if err != nil {
		return err
	}
	key, err := op.model.SSHKey(ctx, stored.Fingerprint)
	if err != nil {
		return err
	}
	op.setID(op.model.SSHKeyID(key))
	if !canon.SSHKeyEqual(stored.Line, key.Line) {
		op.Set("payload", key.Line)
	}
	return nil
}

func updateSSHKey(op *operation) []step {
	op.Keep("id")
	return []step{on("payload", func(ctx context.Context) error {
		old, oldErr := sshKeyOf(op.Prior)
		key, err := sshKeyOf(op.State)
		if err = cmp.Or(oldErr, err); err == nil {
			err = op.model.SwapSSHKey(ctx, old, key)
		}
		if err == nil {
			op.setID(op.model.SSHKeyID(key))
		}
		return err
	})}
}

func deleteSSHKey(ctx context.Context, op *operation) error {
	key, err := sshKeyOf(op.State)
	if err != nil {
		return err
	}
	if err = op.model.RemoveSSHKey(ctx, key); errors.Is(err, client.ErrLastSSHKey) {
		op.Warn("", "The "+op.subject()+" stays", sentence(err)+" Unless this run goes on to add another key, it can log in until it is removed by hand or the model goes.")
		return nil
	}
	return err
}

func importSSHKey(ctx context.Context, op *operation, id string) error {
	rest, prefixed := strings.CutPrefix(strings.TrimSpace(id), "sshkey:")
	parts, err := splitID(rest, "MODEL:KEY")
	if !prefixed || err != nil {
		return malformedID(id, "sshkey:MODEL:FINGERPRINT or sshkey:MODEL:COMMENT")
	}
	if err := op.enterModel(ctx, parts[0]); err != nil {
		return err
	}
	key, err := op.model.SSHKey(ctx, parts[1])
	op.Set("payload", key.Line)
	return err
}
