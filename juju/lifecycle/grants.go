package lifecycle

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// GrantRules is the part of the description that juju_access_model and juju_access_offer share.
const GrantRules = "Users who are not listed keep their access. A user who is removed from the configuration loses access, unless " +
	"their level was changed outside this resource. The model's owner and the user that the provider logs in as never lose " +
	"access. That user needs admin access even for `terraform plan`, because Juju shows the grants only to admins."

// ValidateGrantees refuses a user who is named twice in the sets at paths.
func ValidateGrantees(config shim.Value, paths ...string) error {
	seen := map[string]string{}
	for _, path := range paths {
		for _, user := range config.At(path).Strings() {
			if first, ok := seen[canon.UserKey(user)]; ok {
				return AttributeError(path,
					fmt.Errorf("user %q is already named in %s; list each user once, at the highest level that they need, since a "+
						"level includes the lower ones", user, first))
			}
			seen[canon.UserKey(user)] = path
		}
	}
	return nil
}

// PlanRegrant plans an update when one of the users is replaced, since the new user starts without access. It does so by
// making the ID unknown. A replacement would not work: its Delete would hold back the Delete of the old user.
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
