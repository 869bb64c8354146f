package juju

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceAccessModel() shim.Resource {
	r := &lifecycle.Resource{Kind: "access", Name: lifecycle.NameFrom("access"), InModel: true}
	return r.Define(&schema.Resource{
		Description: "Gives users one level of access to a model. " + lifecycle.GrantRules,

		CreateWithoutTimeout: r.Create(resourceAccessModelCreate),
		ReadWithoutTimeout:   r.Read(resourceAccessModelRead),
		UpdateWithoutTimeout: r.Update(resourceAccessModelUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceAccessModelDelete),
		Importer:             r.Importer(resourceAccessModelImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateAccessModel),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planAccessModel},
			Check: checkAccessModel,
		}),

		SchemaVersion:  2,
		StateUpgraders: r.StateUpgraders(2, upgradeAccessModel),

		Schema: map[string]*schema.Schema{
			"access": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateOneOf(client.ModelLevels...),
				Description: "The level of access: `read`, `write` or `admin`. Each user gets exactly this level, so a user " +
					"who has a higher level is lowered to it.",
			},
			"users": {
				Type:        schema.TypeSet,
				Required:    true,
				Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.UserName)},
				Description: "The names of the users who get this access, such as `alice` or `bob@external`.",
			},
		},
	})
}

// resourceAccessModelCreate runs the update steps. They set the ID as soon as one user has access, so that a Create that fails
// halfway stays in the state.
func resourceAccessModelCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.RunSteps(ctx, resourceAccessModelUpdate())
}

func resourceAccessModelRead(ctx context.Context, op *lifecycle.Operation) error {
	view, err := op.Model.Access().ReadAssuming(ctx, modelGrants(op.NewState))
	if err != nil {
		return err
	}
	level, users := op.GetString("access"), []string{}
	for _, user := range modelGrants(op.NewState).At(level) {
		if view.Holds(user, level) {
			users = append(users, user)
		} else if op.Importing {
			return fmt.Errorf("user %q does not have exactly %s access; the users with that level are: %s", user, level,
				cmp.Or(lifecycle.JoinTruncated(view.At(level)), "nobody"))
		}
	}
	storeAccessModel(op, level, users)
	return nil
}

func resourceAccessModelUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(changeModelGrants, "users", "access", "id")}
}

func resourceAccessModelDelete(ctx context.Context, op *lifecycle.Operation) error {
	_, err := op.Model.Access().Change(ctx, modelGrants(op.NewState), nil)
	return err
}

func resourceAccessModelImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	const form = "MODEL:ACCESS:USER1,USER2"
	parts, err := op.ImportInModel(ctx, id, form)
	if err != nil {
		return err
	}
	if !slices.Contains(client.ModelLevels, parts[0]) {
		return lifecycle.MalformedIDError(id, form)
	}
	op.Set("access", parts[0])
	op.Set("users", canon.List(parts[1]))
	return nil
}

func validateAccessModel(op *lifecycle.Operation) error {
	return lifecycle.ValidateGrantees(op.Config, "users")
}

func checkAccessModel(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At("access").IsWhollyKnown() {
		return nil
	}
	return lifecycle.AttributeError("users", lifecycle.CheckGrants(ctx, op.Model.Access(), modelGrants(op.NewState)))
}

// upgradeAccessModel drops the repeats that a list could hold.
func upgradeAccessModel(stored lifecycle.RawState) {
	listed, _ := stored["users"].([]any)
	users := []any{}
	for _, user := range listed {
		if name, ok := user.(string); ok && !slices.Contains(users, user) {
			users = append(users, name)
		}
	}
	stored["users"] = users
}

func modelGrants(object shim.Value) client.Grants {
	grants := client.Grants{}
	for _, user := range object.At("users").Strings() {
		grants[user] = object.At("access").AsString()
	}
	return grants
}

func planAccessModel(_ context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() && op.HasChange("access", "users") {
		op.Set("id", shim.Unknown)
	}
	op.PlanRegrant(modelGrants(op.PriorState))
	return nil
}

// storeAccessModel also puts the users into the ID, which is where upstream reads them from.
func storeAccessModel(op *lifecycle.Operation, level string, users []string) {
	op.Set("access", level)
	op.SetExactly("users", users)
	listed, ok := strings.CutPrefix(op.GetString("id"), op.Model.UUID+":"+level+":")
	if !ok || !slices.Equal(canon.List(listed), users) {
		op.SetID(op.Model.UUID, level, strings.Join(users, ","))
	}
}

func changeModelGrants(ctx context.Context, op *lifecycle.Operation) error {
	level := op.GetString("access")
	held, err := op.Model.Access().Change(ctx, modelGrants(op.PriorState), modelGrants(op.NewState))
	if err == nil {
		storeAccessModel(op, level, held.At(level))
		return nil
	}
	// The state has one level for all users. While any user still has the old one, it keeps that level and those users.
	if before := op.PriorState.At("access").AsString(); len(held.At(before)) > 0 {
		level = before
	}
	if len(held) > 0 || !op.PriorState.IsNull() {
		storeAccessModel(op, level, held.At(level))
		for _, attribute := range []string{"id", "access", "users"} {
			op.SetPartial(attribute, op.NewState.At(attribute))
		}
	}
	return lifecycle.AttributeError("users", err)
}
