package juju

import (
	"context"

	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listSSHKeys() *lifecycle.List {
	return &lifecycle.List{Description: "Lists the SSH keys of a model.", Find: findSSHKeys}
}

func findSSHKeys(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	if op.Model.Kubernetes() {
		return nil, nil
	}
	keys, err := op.Model.SSHKeys(ctx)
	for _, key := range keys {
		found = append(found, shim.ListResult{DisplayName: sshKeyDisplayName(key), ID: op.Model.SSHKeyID(key)})
	}
	return found, err
}
