package juju

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_user"] = resourceUser }

func resourceUser() *resource {
	asWritten := func(name string) (string, error) { return name, canon.LocalUserName(name) }
	return &resource{
		Kind: "user", Name: nameAt("name"),
		Description: "A local user of the controller. Managing users needs superuser access.",
		Schema: attributes{
			"name": text("The name to log in with.", required, replaces, canonical(asWritten, strings.EqualFold)),
			"display_name": text("The user's full name. Juju takes it only when the user is made: "+
				"a later change is recorded with a warning, and never replaces the user.", optional),
			"password": text("The user's password. Juju never reveals it, so a change made elsewhere goes unnoticed. "+
				"Change that of the provider's own user in a run by itself, since later logins of the run would fail.", required, sensitive, notEmpty),
		},
		Check: checkUser,
		Replaced: func(_ context.Context, op *operation, stored shim.Value) {
			op.run.notes.add(fact{what: userReplaced, name: canon.UserKey(stored.At("name").String())})
		},
		Create: createUser, Read: readUser, Update: updateUser, Import: importUser,
		Delete: func(ctx context.Context, op *operation) error {
			return op.run.controller.RemoveUser(ctx, op.text("name"))
		},
	}
}

func checkUser(ctx context.Context, op *operation) error {
	if !op.Prior.Null() || !op.State.At("name").Known() {
		return nil
	}
	namesake, err := op.run.controller.LocalUser(ctx, op.text("name"))
	if err == nil {
		op.warnTaken(client.UserID(namesake.Name))
	}
	return err
}

func createUser(ctx context.Context, op *operation) error {
	user := client.LocalUser{Name: op.text("name"), DisplayName: op.text("display_name")}
	return op.created(op.run.controller.AddUser(ctx, user, op.text("password")), client.UserID(user.Name))
}

func readUser(ctx context.Context, op *operation) error {
	user, err := op.run.controller.LocalUser(ctx, op.text("name"))
	if err == nil && op.importing {
		op.setID(client.UserID(user.Name))
		op.Set("name", user.Name)
		op.Set("display_name", user.DisplayName)
	}
	return err
}

func updateUser(op *operation) []step {
	return []step{
		on("password", func(ctx context.Context) error {
			return op.run.controller.SetPassword(ctx, op.text("name"), op.text("password"))
		}),
		on("display_name", func(ctx context.Context) error {
			user, err := op.run.controller.LocalUser(ctx, op.text("name"))
			if err == nil && user.DisplayName != op.text("display_name") {
				op.Warn("display_name", "Juju cannot change the display name of "+op.subject(), fmt.Sprintf(
					"The new one is recorded, and Juju goes on showing %q. To make the user anew, apply with -replace.", user.DisplayName))
			}
			return err
		}),
	}
}

func importUser(_ context.Context, op *operation, id string) error {
	name := strings.TrimPrefix(strings.TrimSpace(id), "user:")
	if canon.LocalUserName(name) != nil {
		return malformedID(id, "user:NAME")
	}
	op.Set("name", name)
	return nil
}
