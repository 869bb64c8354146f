package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// LocalUser is an account that the controller itself keeps.
type LocalUser struct{ Name, DisplayName string }

// UserID returns the ID by which a user is imported.
func UserID(name string) string { return "user:" + name }

// LocalUser reads a user, disabled or not.
func (c *Client) LocalUser(ctx context.Context, name string) (LocalUser, error) {
	args := params.UserInfoRequest{Entities: entities(userTag(name)).Entities, IncludeDisabled: true}
	item, err := readOne(ctx, c.controller, "UserManager", "UserInfo", args,
		func(r params.UserInfoResult) *params.Error { return r.Error })
	switch {
	case err == nil && item.Result != nil:
		return LocalUser{item.Result.Username, item.Result.DisplayName}, nil
	case err != nil && !transport.Is(err, transport.Denied, transport.NotFound):
		return LocalUser{}, err
	}
	// Juju answers "permission denied" for a user who is gone. Only a superuser's list proves it.
	if login, loginErr := c.controller.Login(ctx); loginErr != nil {
		return LocalUser{}, loginErr
	} else if login.ControllerAccess != "superuser" {
		return LocalUser{}, transport.Errorf(transport.Denied,
			"permission denied: user %q is not a superuser, and cannot manage other users", login.User)
	}
	all, err := read[params.UserInfoResults](ctx, c.controller, "UserManager", "UserInfo",
		params.UserInfoRequest{IncludeDisabled: true})
	if err != nil {
		return LocalUser{}, err
	}
	i := slices.IndexFunc(all.Results, func(r params.UserInfoResult) bool {
		return r.Result != nil && canon.UserKey(r.Result.Username) == canon.UserKey(name)
	})
	if i < 0 {
		return LocalUser{}, &NotFoundError{"user", name}
	}
	return LocalUser{all.Results[i].Result.Username, all.Results[i].Result.DisplayName}, nil
}

// AddUser makes a user who can log in, and refuses a name that is in use.
func (c *Client) AddUser(ctx context.Context, user LocalUser, password string) error {
	object := uniqueObject{&AlreadyExistsError{"user", user.Name, UserID(user.Name)}, func(ctx context.Context) error {
		_, err := c.LocalUser(ctx, user.Name)
		return err
	}}
	args := params.AddUsers{Users: []params.AddUser{{Username: user.Name, DisplayName: user.DisplayName, Password: password}}}
	err := c.createUnique(ctx, c.controller, object, func(conn *transport.Conn) error {
		return transport.RedactError(callItems(conn, "UserManager", "AddUser", args), password)
	})
	if err != nil {
		return err
	}
	return c.removeIfLockedOut(ctx, user.Name)
}

// removeIfLockedOut follows the adding of a user. Without ReuseUserNames, Juju accepts the name of a removed user, but goes
// on reading the access of that one, who has none. Nothing tells of such a name beforehand.
func (c *Client) removeIfLockedOut(ctx context.Context, name string) error {
	refusal := c.Require(ctx, transport.ReuseUserNames)
	if !transport.Is(refusal, transport.NotSupported) {
		return nil
	}
	args := params.UserInfoRequest{Entities: entities(userTag(name)).Entities}
	item, err := readOne(ctx, c.controller, "UserManager", "UserInfo", args,
		func(r params.UserInfoResult) *params.Error { return r.Error })
	if err == nil && item.Result != nil && item.Result.Access == "" {
		if err = c.RemoveUser(ctx, name); err == nil {
			return fmt.Errorf("%w: the new user could never log in, and has been removed again. Choose another name", refusal)
		}
	}
	if err != nil {
		return &UnconfirmedError{fmt.Errorf("making sure that the new user can log in: %w", err)}
	}
	return nil
}

// SetPassword changes a user's password.
func (c *Client) SetPassword(ctx context.Context, name, password string) error {
	args := params.EntityPasswords{Changes: []params.EntityPassword{{Tag: userTag(name), Password: password}}}
	return transport.RedactError(writeItems(ctx, c.controller, "UserManager", "SetPassword", args), password)
}

// RemoveUser removes a user, with all of that user's access.
func (c *Client) RemoveUser(ctx context.Context, name string) error {
	err := writeItems(ctx, c.controller, "UserManager", "RemoveUser", entities(userTag(name)))
	if err != nil && !IsUnanswered(err) {
		// Juju refuses to remove a user twice, with an error of no particular kind.
		if _, lookErr := c.LocalUser(ctx, name); IsNotFound(lookErr) {
			return nil
		}
	}
	return err
}
