package juju

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_access_model"] = resourceAccessModel }

func resourceAccessModel() *resource {
	return &resource{
		Kind: "access", Name: nameAt("access"), InModel: true, Version: 2,
		Description: "Gives users one level of access to a model. " + grantRules,
		Schema: attributes{
			"access": text("`read`, `write` or `admin`. Each user gets exactly this level, so a higher one is lowered.", required, oneOf(client.ModelLevels...)),
			"users":  textSet("The users' names.", required, checkedBy(canon.UserName)),
		},
		Upgrade:  upgradeAccessModel,
		Validate: func(op *operation) error { return validateGrantees(op.Config, "users") },
		Plan:     planAccessModel,
		Check: func(ctx context.Context, op *operation) error {
			if !op.State.At("access").Known() {
				return nil
			}
			return at("users", checkGrants(ctx, op.model.Access(), modelGrants(op.State)))
		},
		Create: createAccessModel, Read: readAccessModel, Update: updateAccessModel, Import: importAccessModel,
		Delete: func(ctx context.Context, op *operation) error {
			_, err := op.model.Access().Change(ctx, modelGrants(op.State), nil)
			return err
		},
	}
}

// upgradeAccessModel drops the repeats that a list could hold.
func upgradeAccessModel(stored storedObject) {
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
		grants[user] = object.At("access").String()
	}
	return grants
}

func planAccessModel(_ context.Context, op *operation) error {
	if !op.Prior.Null() && op.Changes("access", "users") {
		op.Set("id", shim.Unknown)
	}
	op.planRegrant(modelGrants(op.Prior))
	return nil
}

// storeAccessModel keeps the ID in step, since upstream takes the users from it.
func storeAccessModel(op *operation, level string, users []string) {
	op.Set("access", level)
	op.SetExactly("users", users)
	if listed, ok := strings.CutPrefix(op.text("id"), op.model.UUID+":"+level+":"); !ok || !slices.Equal(canon.List(listed), users) {
		op.setID(op.model.UUID, level, strings.Join(users, ","))
	}
}

// changeAccessModel stores the users that it reached, even if it fails on another.
func changeAccessModel(ctx context.Context, op *operation, wanted client.Grants, level string) error {
	held, err := op.model.Access().Change(ctx, modelGrants(op.Prior), wanted)
	if before := op.Prior.At("access").String(); err != nil && len(held.At(before)) > 0 {
		level = before
	}
	if err == nil || len(held) > 0 || !op.Prior.Null() {
		storeAccessModel(op, level, held.At(level))
	}
	return at("users", err)
}

func createAccessModel(ctx context.Context, op *operation) error {
	return changeAccessModel(ctx, op, modelGrants(op.State), op.text("access"))
}

func updateAccessModel(op *operation) []step {
	wanted, level := modelGrants(op.State), op.text("access")
	return op.selfRecording("id access users", func(ctx context.Context) error { return changeAccessModel(ctx, op, wanted, level) })
}

func readAccessModel(ctx context.Context, op *operation) error {
	view, err := op.model.Access().Read(ctx)
	if err != nil {
		return err
	}
	level, users := op.text("access"), []string{}
	for _, user := range modelGrants(op.State).At(level) {
		if view.Of(user) == level {
			users = append(users, user)
		} else if op.importing {
			return fmt.Errorf("user %q does not have exactly %s access; those who do are: %s", user, level, cmp.Or(listed(view.At(level)), "nobody"))
		}
	}
	storeAccessModel(op, level, users)
	return nil
}

func importAccessModel(ctx context.Context, op *operation, id string) error {
	const form = "MODEL:ACCESS:USER1,USER2"
	parts, err := op.importInModel(ctx, id, form)
	if err != nil {
		return err
	}
	if !slices.Contains(client.ModelLevels, parts[0]) {
		return malformedID(id, form)
	}
	op.Set("access", parts[0])
	op.Set("users", canon.List(parts[1]))
	return nil
}
