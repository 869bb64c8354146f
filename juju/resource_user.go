package juju

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceUser() shim.Resource {
	asWritten := func(name string) (string, error) { return name, canon.LocalUserName(name) }
	r := &lifecycle.Resource{Kind: "user", Name: lifecycle.NameFrom("name"), UniqueName: true}
	return r.Define(&schema.Resource{
		Description: "A local user of the controller. Managing users needs superuser access.",

		CreateWithoutTimeout: r.Create(resourceUserCreate),
		ReadWithoutTimeout:   r.Read(resourceUserRead),
		UpdateWithoutTimeout: r.Update(resourceUserUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceUserDelete),
		Importer:             r.Importer(resourceUserImport),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planPassword, recordNewUser},
			OnReplace: recordReplacedUser,
			Check:     checkUser,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(asWritten),
				StateFunc:        lifecycle.CanonicalForm(asWritten),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(strings.EqualFold),
				Description:      "The name to log in with. A change replaces the resource.",
			},
			"display_name": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "The user's full name. Juju accepts it only when the user is created. A later change is saved " +
					"in the state with a warning, has no effect in Juju, and never replaces the user.",
			},
			"password": {
				Type:             schema.TypeString,
				Optional:         true,
				Sensitive:        true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description: "The user's password. It is required unless the user was imported. Juju never reveals a " +
					"password, so a change made outside Terraform is not detected. If this is the user that the provider " +
					"logs in as, change the password in an apply that changes nothing else, because later logins in the same " +
					"run would fail.",
			},
		},
	})
}

func resourceUserCreate(ctx context.Context, op *lifecycle.Operation) error {
	user := client.LocalUser{Name: op.GetString("name"), DisplayName: op.GetString("display_name")}
	return op.SetIDIfMayExist(op.Meta.Controller.AddUser(ctx, user, op.GetString("password")), client.UserID(user.Name))
}

func resourceUserRead(ctx context.Context, op *lifecycle.Operation) error {
	user, err := op.Meta.Controller.LocalUser(ctx, op.GetString("name"))
	if err == nil && op.Importing {
		op.SetID(client.UserID(user.Name))
		op.Set("name", user.Name)
		op.Set("display_name", user.DisplayName)
	}
	return err
}

func resourceUserUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.UpdateStep(updatePassword, "password"), lifecycle.UpdateStep(warnOfDisplayName, "display_name"),
	}
}

func resourceUserDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Meta.Controller.RemoveUser(ctx, op.GetString("name"))
}

func resourceUserImport(_ context.Context, op *lifecycle.Operation, id string) error {
	name := strings.TrimPrefix(strings.TrimSpace(id), "user:")
	if canon.LocalUserName(name) != nil {
		return lifecycle.MalformedIDError(id, "user:NAME")
	}
	op.Set("name", name)
	return nil
}

// planPassword lets an imported user do without a password, since generated config leaves sensitive values out.
func planPassword(_ context.Context, op *lifecycle.Operation) error {
	switch {
	case !op.Config.At("password").IsNull():
	case op.Imported() && !op.PriorState.IsNull():
		op.UsePrior("password")
	default:
		return lifecycle.AttributeError("password", errors.New("the user needs a password"))
	}
	return nil
}

// recordNewUser records that a user is being created. If the state has grants to a user of that name, they belong to one that
// is gone, and must be made again.
func recordNewUser(ctx context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		recordReplacedUser(ctx, op, op.NewState)
	}
	return nil
}

func recordReplacedUser(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedUsers.Add(canon.UserKey(stored.At("name").AsString()))
}

func checkUser(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() || !op.NewState.At("name").IsWhollyKnown() {
		return nil
	}
	if err := op.Meta.Controller.Require(ctx, transport.LocalUsers); err != nil {
		return err
	}
	existing, err := op.Meta.Controller.LocalUser(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.WarnAlreadyExists(client.UserID(existing.Name))
	if !op.Replacing {
		return nil
	}
	err = op.Meta.Controller.Require(ctx, transport.ReuseUserNames)
	if transport.Is(err, transport.NotSupported) {
		err = fmt.Errorf("%w. Choose another name, or keep this user: if it is tainted, run `terraform untaint`", err)
	}
	return lifecycle.AttributeError("name", err)
}

func updatePassword(ctx context.Context, op *lifecycle.Operation) error {
	if op.Imported() && op.PriorState.At("password").IsEmpty() {
		op.AddWarning("password", "The password of imported "+op.Subject()+" is only saved in the state",
			"Juju does not reveal passwords, so the configured one cannot be compared with the current one. It is saved in "+
				"the state, and the user keeps the current password. To set a password, change the attribute and apply again.")
		return nil
	}
	return op.Meta.Controller.SetPassword(ctx, op.GetString("name"), op.GetString("password"))
}

func warnOfDisplayName(ctx context.Context, op *lifecycle.Operation) error {
	user, err := op.Meta.Controller.LocalUser(ctx, op.GetString("name"))
	if err == nil && user.DisplayName != op.GetString("display_name") {
		op.AddWarning("display_name", "Juju cannot change the display name of "+op.Subject(), fmt.Sprintf(
			"The new display name is saved in the state, but Juju still shows %q. To remove the user and create it again, "+
				"apply with -replace.", user.DisplayName))
	}
	return err
}
