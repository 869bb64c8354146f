package client

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// A controller without ShowsEveryGrant leaves two kinds of user out of an access list: everyone@external on an offer, and
// disabled users. Their grants still exist, so their levels are taken from the Terraform state.

// users lists those who have access to the model. Without ShowsEveryGrant, the model's details have them only for a
// superuser, and another call has them for the model's admins.
func (m *Model) users(ctx context.Context) ([]params.ModelUserInfo, error) {
	info, err := m.client.modelInfo(ctx, m.UUID)
	if err != nil {
		return nil, err
	}
	if showsAll, err := m.Can(ctx, transport.ShowsEveryGrant); showsAll || err != nil {
		return info.Users, err
	}
	reply, err := read[params.ModelUserInfoResults](ctx, m.client.controller, "UserManager", "ModelUserInfo", entities(m.tag()))
	for _, item := range reply.Results {
		if item.Result != nil {
			info.Users = append(info.Users, *item.Result)
		}
	}
	return info.Users, err
}

// ReadAssuming is Read, in which a user whose grant the controller hides has the level in held.
func (a *AccessList) ReadAssuming(ctx context.Context, held Grants) (AccessView, error) {
	view, err := a.Read(ctx)
	if err != nil || view.can[transport.ShowsEveryGrant] {
		return view, err
	}
	view.hidden = Grants{}
	if level := a.defaults.Of(everyone); level != "" && view.Of(everyone) == "" {
		view.hidden[everyone] = level
		if stored := held.Of(everyone); stored != "" {
			view.hidden[everyone] = stored
		}
	}
	for _, user := range slices.Sorted(maps.Keys(held)) {
		if view.Of(user) != "" || view.hidden.Of(user) != "" {
			continue
		}
		// Only a superuser is told of other users, so a refusal counts as "not disabled".
		args := params.UserInfoRequest{Entities: entities(userTag(user)).Entities, IncludeDisabled: true}
		item, err := readOne(ctx, a.client.controller, "UserManager", "UserInfo", args,
			func(r params.UserInfoResult) *params.Error { return r.Error })
		if IsUnanswered(err) {
			return view, err
		}
		if item.Result != nil && item.Result.Disabled {
			view.hidden[user] = held[user]
		}
	}
	maps.Copy(view.Grants, view.hidden)
	return view, nil
}

// setHidden is set for a user whose present level cannot be read.
func (v AccessView) setHidden(conn *transport.Conn, user, level string) error {
	if canon.UserKey(user) != everyone {
		if level == v.Of(user) {
			return nil
		}
		return fmt.Errorf("this controller cannot change the access of a disabled user, who would have %s access again once "+
			"enabled; enable or remove the user first", v.Of(user))
	}
	if err := v.list.modify(conn, "grant", level, user); err != nil && !transport.Is(err, transport.AlreadyExists) {
		return err
	}
	if above := v.list.rank(level) + 1; above < len(v.list.levels) {
		return v.list.modify(conn, "revoke", v.list.levels[above], user)
	}
	return nil
}
