package juju

import (
	"context"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_access_secret"] = resourceAccessSecret }

func resourceAccessSecret() *resource {
	return &resource{
		Kind: "access to secret", Name: secretIDOf, InModel: true, Version: 2,
		Description: "Lets applications read a secret. The grants are made again when one of the applications is replaced.",
		Schema: attributes{
			"secret_id": text("The secret's ID or URI. Naming another secret replaces the resource.", required, parsedBy(canon.SecretID)),
			"applications": textSet("The applications that may read the secret. Grants to any others are left alone.",
				required, checkedBy(canon.ApplicationName)),
		},
		Applications: grantees, Plan: planSecretAccess,
		Create: grantSecretAccess, Read: readSecretAccess, Update: updateSecretAccess, Import: importSecret,
		Delete: func(ctx context.Context, op *operation) error {
			return op.model.RevokeSecret(ctx, op.text("secret_id"), grantees(op.State)...)
		},
	}
}

func grantees(object shim.Value) []string { return object.At("applications").Strings() }

// secretIDOf returns the bare ID, however it was written, or "" if it is not known.
func secretIDOf(object shim.Value) string {
	id, _ := canon.SecretID(object.At("secret_id").String())
	return id
}

func planSecretAccess(_ context.Context, op *operation) error {
	switch {
	case op.Prior.Null():
	case secretIDOf(op.Config) == secretIDOf(op.Prior):
		op.Keep("secret_id")
	default:
		op.Replace("secret_id")
	}
	return nil
}

func updateSecretAccess(op *operation) []step {
	// The step has no paths, because it stores for itself how far it got.
	return []step{{do: func(ctx context.Context) error { return grantSecretAccess(ctx, op) }}}
}

// grantSecretAccess takes the grants from those of the stored object, if there is one, to the planned ones.
func grantSecretAccess(ctx context.Context, op *operation) error {
	id, had, wanted := secretIDOf(op.State), grantees(op.Prior), grantees(op.State)
	added := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(had, name) })
	dropped := slices.DeleteFunc(slices.Clone(had), func(name string) bool { return slices.Contains(wanted, name) })
	err := op.model.RevokeSecret(ctx, id, dropped...)
	if err == nil {
		err = op.model.GrantSecret(ctx, id, added...)
	}
	if err != nil {
		// Juju grants and revokes one by one, so some of it may have happened.
		look, cancel := client.LastLook(ctx)
		defer cancel()
		op.Keep("applications")
		if secret, lookErr := op.model.Secret(look, id); lookErr == nil {
			op.Set("applications", grantedAmong(secret, slices.Concat(had, added)))
		}
	}
	if err == nil || len(grantees(op.State)) > 0 {
		op.setID(op.model.UUID, id)
	}
	return err
}

func grantedAmong(secret client.Secret, applications []string) []string {
	return slices.DeleteFunc(applications, func(name string) bool { return !slices.Contains(secret.Applications, name) })
}

func readSecretAccess(ctx context.Context, op *operation) error {
	secret, err := op.model.Secret(ctx, op.text("secret_id"))
	if err != nil {
		return err
	}
	op.setID(op.model.UUID, secret.ID)
	if op.importing {
		op.SetExactly("applications", secret.Applications)
	} else {
		op.Set("applications", grantedAmong(secret, grantees(op.State)))
	}
	return nil
}
