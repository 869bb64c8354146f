package juju

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceAccessSecret() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "access to secret", Name: secretIDOf, InModel: true, Applications: grantees,
		InPlace: lifecycle.InPlace{Attributes: []string{"secret_id"}},
	}
	return r.Define(&schema.Resource{
		Description: "Grants applications access to a secret. If one of the applications is replaced, access is granted again.",

		CreateWithoutTimeout: r.Create(resourceAccessSecretCreate),
		ReadWithoutTimeout:   r.Read(resourceAccessSecretRead),
		UpdateWithoutTimeout: r.Update(resourceAccessSecretUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceAccessSecretDelete),
		Importer:             r.Importer(resourceSecretImport),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan: []lifecycle.Func{lifecycle.Requires(transport.Secrets), planSecretAccess},
		}),

		SchemaVersion:  2,
		StateUpgraders: r.StateUpgraders(2, nil),

		Schema: map[string]*schema.Schema{
			"secret_id": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.SecretID),
				Description:      "The secret's ID or URI. Naming another secret replaces the resource.",
			},
			"applications": {
				Type:     schema.TypeSet,
				Required: true,
				Elem: &schema.Schema{
					Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				},
				Description: "The applications that may read the secret. Access that other applications have is left as it is.",
			},
		},
	})
}

// resourceAccessSecretCreate runs the update steps. They set the ID as soon as one application has access, so that a Create
// that fails halfway stays in the state.
func resourceAccessSecretCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.RunSteps(ctx, resourceAccessSecretUpdate())
}

func resourceAccessSecretRead(ctx context.Context, op *lifecycle.Operation) error {
	secret, err := op.Model.Secret(ctx, op.GetString("secret_id"))
	if err != nil {
		return err
	}
	op.SetID(op.Model.UUID, secret.ID)
	if op.Importing {
		op.SetExactly("applications", secret.Applications)
	} else {
		op.Set("applications", grantedAmong(secret, grantees(op.NewState)))
	}
	return nil
}

func resourceAccessSecretUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.StateOnly("secret_id"), lifecycle.UpdateStep(changeSecretGrants, "id", "applications")}
}

func resourceAccessSecretDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.RevokeSecret(ctx, op.GetString("secret_id"), grantees(op.NewState)...)
}

func grantees(object shim.Value) []string { return object.At("applications").Strings() }

// secretIDOf returns the bare ID, however it was written, or "" if it is not known.
func secretIDOf(object shim.Value) string {
	id, _ := canon.SecretID(object.At("secret_id").AsString())
	return id
}

func planSecretAccess(_ context.Context, op *lifecycle.Operation) error {
	switch {
	case op.PriorState.IsNull(), !op.Config.At("secret_id").IsWhollyKnown():
	case secretIDOf(op.Config) == secretIDOf(op.PriorState):
		op.UsePrior("secret_id")
	default:
		op.ForceNew("secret_id")
	}
	return nil
}

func changeSecretGrants(ctx context.Context, op *lifecycle.Operation) error {
	id, had, wanted := secretIDOf(op.NewState), grantees(op.PriorState), grantees(op.NewState)
	added := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return slices.Contains(had, name) })
	dropped := slices.DeleteFunc(slices.Clone(had), func(name string) bool { return slices.Contains(wanted, name) })
	op.SetID(op.Model.UUID, id)
	err := op.Model.RevokeSecret(ctx, id, dropped...)
	if err == nil {
		err = op.Model.GrantSecret(ctx, id, added...)
	}
	if err == nil {
		return nil
	}
	// Juju grants and revokes one by one, so some of it may have happened.
	look, cancel := client.LastLook(ctx)
	defer cancel()
	if secret, lookErr := op.Model.Secret(look, id); lookErr == nil && !secret.GrantsHidden {
		granted := grantedAmong(secret, slices.Concat(had, added))
		op.SetPartial("applications", granted)
		if len(granted) > 0 {
			op.SetPartial("id", op.GetString("id"))
		}
	}
	return err
}

func grantedAmong(secret client.Secret, applications []string) []string {
	return slices.DeleteFunc(applications, func(name string) bool { return !secret.MayBeGrantedTo(name) })
}
