package juju

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// juju_access_model and juju_access_offer each manage only the users that they name.

const grantRules = "Users that it does not name are left alone, and so is one whose level was changed elsewhere and who is then taken out of the plan. " +
	"The model's owner and the provider's own user never lose access. Even a plan needs admin access, since Juju shows the grants to nobody else."

// validateGrantees refuses a user who is named twice in the sets at paths.
func validateGrantees(config shim.Value, paths ...string) error {
	seen := map[string]string{}
	for _, path := range paths {
		for _, user := range config.At(path).Strings() {
			if first, ok := seen[canon.UserKey(user)]; ok {
				return at(path, fmt.Errorf("user %q is already named in %s; a user has one level, which includes those below it", user, first))
			}
			seen[canon.UserKey(user)] = path
		}
	}
	return nil
}

// planRegrant makes the grants anew along with a user, who would come back with none.
func (op *operation) planRegrant(held client.Grants) {
	for user := range held {
		if op.run.notes.has(fact{what: userReplaced, name: canon.UserKey(user)}) {
			op.Replace("id")
			return
		}
	}
}

func checkGrants(ctx context.Context, list *client.AccessList, wanted client.Grants) error {
	view, err := list.Read(ctx)
	if err != nil {
		return err
	}
	return view.Permits(wanted)
}
