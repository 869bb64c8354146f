package client

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// The levels of access, lowest first.
var (
	ModelLevels = []string{"read", "write", "admin"}
	OfferLevels = []string{"read", "consume", "admin"}
)

const everyone = "everyone@external"

// Grants holds a level of access for each user.
type Grants map[string]string

// Of returns a user's level however the name is spelled, or "".
func (g Grants) Of(user string) string {
	for name, level := range g {
		if canon.UserKey(name) == canon.UserKey(user) {
			return level
		}
	}
	return ""
}

// At lists the users who have exactly that level.
func (g Grants) At(level string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g)), func(user string) bool { return g[user] != level })
}

// AccessList says who may use one model or offer.
type AccessList struct {
	client *Client
	// object is the list's key in locks and in grantedThisRun.
	object, owner string
	levels        []string
	// defaults is the access that Juju grants by itself. Revoking a user's access returns to it.
	defaults Grants
	fetch    func(context.Context) (Grants, error)
	modify   func(conn *transport.Conn, action, level, user string) error
}

// Access returns the model's access list.
func (m *Model) Access() *AccessList {
	return &AccessList{
		client: m.client, object: "access to model " + m.UUID, owner: m.Owner, levels: ModelLevels,
		fetch: func(ctx context.Context) (Grants, error) {
			users, err := m.users(ctx)
			grants := Grants{}
			for _, user := range users {
				grants[user.UserName] = string(user.Access)
			}
			return grants, err
		},
		modify: func(conn *transport.Conn, action, level, user string) error {
			changes := []params.ModifyModelAccess{{
				ModelTag: m.tag(), UserTag: userTag(user), Action: params.ModelAction(action),
				Access: params.UserAccessPermission(level),
			}}
			return callItems(conn, "ModelManager", "ModifyModelAccess", params.ModifyModelAccessRequest{Changes: changes})
		},
	}
}

// OfferAccess returns an offer's access list.
func (c *Client) OfferAccess(ctx context.Context, url canon.OfferURL) (*AccessList, error) {
	caller, err := c.User(ctx)
	if err != nil {
		return nil, err
	}
	url = url.WithOwner(caller)
	return &AccessList{
		client: c, object: "access to offer " + url.String(), owner: url.Owner, levels: OfferLevels,
		defaults: Grants{everyone: "read"},
		fetch: func(ctx context.Context) (Grants, error) {
			offer, err := c.confirmedOffer(ctx, url)
			return offer.Users, err
		},
		modify: func(conn *transport.Conn, action, level, user string) error {
			changes := []params.ModifyOfferAccess{{
				OfferURL: url.String(), UserTag: userTag(user), Action: params.OfferAction(action),
				Access: params.OfferAccessPermission(level),
			}}
			return callItems(conn, "ApplicationOffers", "ModifyOfferAccess", params.ModifyOfferAccessRequest{Changes: changes})
		},
	}, nil
}

// AccessView is an access list as it stands.
type AccessView struct {
	Grants
	list   *AccessList
	caller string
	hidden Grants // see ReadAssuming
	can    transport.Capabilities
}

// Read reads the list. It needs admin access, because Juju shows any other user only their own grant.
func (a *AccessList) Read(ctx context.Context) (AccessView, error) {
	login, err := a.client.controller.Login(ctx)
	if err != nil {
		return AccessView{}, err
	}
	grants, err := a.fetch(ctx)
	if err == nil && login.ControllerAccess != "superuser" && grants.Of(login.User) != "admin" {
		err = transport.Errorf(transport.Denied, "permission denied: user %q needs admin access to see and change who has access",
			login.User)
	}
	return AccessView{Grants: grants, list: a, caller: login.User, can: login.Capabilities}, err
}

// Holds reports whether a user has exactly that level, or has it through everyone@external: JAAS records no grant of a
// level that everyone has.
func (v AccessView) Holds(user, level string) bool {
	rank := v.list.rank
	implied := v.can[transport.SeparateGrants] && rank(v.Of(user)) < rank(level) && rank(level) <= rank(v.Of(everyone))
	return v.Of(user) == level || implied
}

// protection returns the reason why a user's access is never lowered, or "" if it may be.
func (v AccessView) protection(user string) string {
	switch canon.UserKey(user) {
	case canon.UserKey(v.list.owner):
		return "owns the model"
	case canon.UserKey(v.caller):
		return "is the one that the provider logs in as"
	}
	return ""
}

// Explicit returns the grants without those of the owner and the caller, and without Juju's defaults.
func (v AccessView) Explicit() Grants {
	grants := maps.Clone(v.Grants)
	maps.DeleteFunc(grants, func(user, level string) bool { return v.protection(user) != "" || v.list.defaults.Of(user) == level })
	return grants
}

// Permits returns an error if wanted would lower the access of the owner or the caller, or names a user who cannot exist.
func (v AccessView) Permits(wanted Grants) error {
	for _, user := range slices.Sorted(maps.Keys(wanted)) {
		if !v.can[transport.LocalUsers] && !strings.Contains(canon.UserKey(user), "@") {
			return fmt.Errorf("JAAS has no local users: write %q as an e-mail address, or as CLIENT_ID@serviceaccount", user)
		}
		lowers := v.list.rank(wanted[user]) < v.list.rank(v.Of(user))
		if protection := v.protection(user); lowers && protection != "" {
			return fmt.Errorf("user %q %s, so the provider does not lower that user's %s access to %s; remove the "+
				"user from this resource",
				user, protection, v.Of(user), wanted[user])
		}
	}
	return nil
}

func (a *AccessList) rank(level string) int { return slices.Index(a.levels, level) }

// Change gives each user in wanted exactly that level, and revokes the grants in held that wanted lacks. Even with an
// error, it returns the grants that the caller may now hold.
func (a *AccessList) Change(ctx context.Context, held, wanted Grants) (Grants, error) {
	now := Grants{}
	maps.Copy(now, held)
	release, err := a.client.locks.Lock(ctx, a.object)
	if err != nil {
		return now, err
	}
	defer release()
	for user, level := range wanted {
		if other := a.client.grantedThisRun.get(a.object, canon.UserKey(user)); other != "" && other != level {
			return now, fmt.Errorf("another resource gives user %q %s access, and this one gives %s access; a user has only one "+
				"level, so list the user in only one resource", user, other, level)
		}
	}
	// Another resource of this run may be about to create a user or an offer that the configuration names as plain text.
	window := newRetryWindow()
	err = a.client.controller.Write(ctx, func(conn *transport.Conn) error {
		// Each attempt reads the list again, because revoking a level that a user lacks would raise that user's access.
		view, err := a.ReadAssuming(ctx, held)
		if err == nil {
			err = view.grantWanted(conn, wanted, now)
		}
		if gone := IsNotFound(err) || transport.Is(err, transport.NotFound); gone && len(wanted) > 0 {
			return window.retry(err)
		} else if err != nil {
			return err
		}
		if err := view.revokeUnwanted(conn, wanted, now); err != nil || !view.can[transport.SeparateGrants] {
			return err
		}
		return a.completeSeparateGrants(ctx, conn, wanted)
	})
	return now, err
}

func (v AccessView) grantWanted(conn *transport.Conn, wanted, now Grants) error {
	if err := v.Permits(wanted); err != nil {
		return err
	}
	for _, user := range slices.Sorted(maps.Keys(wanted)) {
		err := v.set(conn, user, wanted[user])
		if err == nil || IsUnanswered(err) {
			now[user] = wanted[user]
		}
		if err != nil {
			return fmt.Errorf("giving user %q %s access: %w", user, wanted[user], err)
		}
		v.list.client.grantedThisRun.add(v.list.object, canon.UserKey(user), wanted[user])
	}
	return nil
}

// revokeUnwanted revokes the grants in now that wanted lacks. It skips a user whose level somebody else has changed, or
// to whom another resource of this run has granted access.
func (v AccessView) revokeUnwanted(conn *transport.Conn, wanted, now Grants) error {
	for _, user := range slices.Sorted(maps.Keys(now)) {
		if _, stays := wanted[user]; stays {
			continue
		}
		unchanged := v.Holds(user, now[user])
		regranted := v.list.client.grantedThisRun.get(v.list.object, canon.UserKey(user)) != ""
		if unchanged && !regranted && v.protection(user) == "" {
			// ModelGone does not count as revoked: for an offer it may be about any model, and the transport tries again.
			if err := v.set(conn, user, v.list.defaults.Of(user)); err != nil && !transport.Is(err, transport.NotFound) {
				return fmt.Errorf("revoking the access of user %q: %w", user, err)
			}
		}
		delete(now, user)
	}
	return nil
}

// set moves a user to a level, or for "" to none. On Juju that is one call, since revoking a level leaves the one below it:
// revoking "admin" on a model leaves "write".
func (v AccessView) set(conn *transport.Conn, user, level string) error {
	switch from, to := v.list.rank(v.Of(user)), v.list.rank(level); {
	case v.hidden.Of(user) != "":
		return v.setHidden(conn, user, level)
	case to < from && v.can[transport.SeparateGrants]:
		return v.lowerSeparateGrants(conn, user, level)
	case to < from:
		return v.list.modify(conn, "revoke", v.list.levels[to+1], user)
	case to > from:
		err := v.list.modify(conn, "grant", level, user)
		if transport.Is(err, transport.AlreadyExists) && conn.Repeated() {
			return nil
		}
		return err
	}
	return nil
}
