package lifecycle

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// GrantRules is the part of the description that juju_access_model and juju_access_offer share.
const GrantRules = "Users that it does not name are left alone, " +
	"and so is one whose level was changed elsewhere and who is then taken out of the configuration. " +
	"The model's owner and the provider's own user never lose access. " +
	"Even a plan needs admin access, since Juju shows the grants to nobody else."

// ValidateGrantees refuses a user who is named twice in the sets at paths.
func ValidateGrantees(config shim.Value, paths ...string) error {
	seen := map[string]string{}
	for _, path := range paths {
		for _, user := range config.At(path).Strings() {
			if first, ok := seen[canon.UserKey(user)]; ok {
				return AttributeError(path,
					fmt.Errorf("user %q is already named in %s; a user has one level, which includes those below it", user, first))
			}
			seen[canon.UserKey(user)] = path
		}
	}
	return nil
}

// PlanRegrant grants again when one of the users is made anew, since the new user starts without access. It asks for
// that with an unknown ID, and not with a replacement, whose Delete would hold back that of the old user.
func (op *Operation) PlanRegrant(held client.Grants) {
	for user := range held {
		if op.Meta.Planned.ReplacedUsers.Has(canon.UserKey(user)) {
			op.Set("id", shim.Unknown)
			return
		}
	}
}

// CheckGrants fails if Juju would refuse the wanted grants.
func CheckGrants(ctx context.Context, list *client.AccessList, wanted client.Grants) error {
	view, err := list.Read(ctx)
	if err != nil {
		return err
	}
	return view.Permits(wanted)
}
