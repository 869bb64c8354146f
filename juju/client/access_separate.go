package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/client/transport"
)

// JAAS keeps a separate grant for each level that a user was given, and shows the highest. A user also has the access of
// everyone@external and of each of the user's groups.

// lowerSeparateGrants revokes each level above the wanted one, and then grants that, since the user may never have had it.
func (v AccessView) lowerSeparateGrants(conn *transport.Conn, user, level string) error {
	for rank := v.list.rank(v.Of(user)); rank > v.list.rank(level); rank-- {
		// JAAS removes the grant, and then complains if the user has the same access in another way.
		if err := v.list.modify(conn, "revoke", v.list.levels[rank], user); err != nil && !transport.Is(err, transport.AlreadyExists) {
			return err
		}
	}
	if level == "" {
		return nil
	}
	return v.list.modify(conn, "grant", level, user)
}

// completeSeparateGrants reads what a change came to. JAAS ignores a grant of what everyone has, so a user needs it again
// if the same change then took it from everyone.
func (a *AccessList) completeSeparateGrants(ctx context.Context, conn *transport.Conn, wanted Grants) error {
	if len(wanted) == 0 {
		return nil
	}
	view, err := a.Read(ctx)
	if err != nil {
		return err
	}
	for _, user := range slices.Sorted(maps.Keys(wanted)) {
		switch level := wanted[user]; {
		case view.Holds(user, level):
		case a.rank(view.Of(user)) > a.rank(level):
			return fmt.Errorf("user %q keeps %s access, which JAAS gives through a group or as an administrator, "+
				"so it cannot be lowered to %s here", user, view.Of(user), level)
		default:
			if err := view.set(conn, user, level); err != nil {
				return fmt.Errorf("giving user %q %s access: %w", user, level, err)
			}
		}
	}
	return nil
}
