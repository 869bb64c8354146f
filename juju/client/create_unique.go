package client

import (
	"context"

	"terraform-provider-juju/juju/client/transport"
)

// uniqueObject is an object that is identified by its name, such as a user or a space.
type uniqueObject struct {
	// taken is the error to return if the object exists already.
	taken *AlreadyExistsError
	// find reads it, or returns a NotFoundError.
	find func(context.Context) error
}

func (o uniqueObject) exists(ctx context.Context) (bool, error) {
	err := o.find(ctx)
	if IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (o uniqueObject) requireFree(ctx context.Context) error {
	exists, err := o.exists(ctx)
	if exists {
		return o.taken
	}
	return err
}

// createUnique returns an AlreadyExistsError if the name is in use, and otherwise runs add until it has taken effect or
// failed. If ctx ends before that is known, it returns an UnconfirmedError.
func (c *Client) createUnique(ctx context.Context, s *transport.Session, object uniqueObject, add func(*transport.Conn) error) error {
	release, err := c.locks.Lock(ctx, object.taken.Kind, object.taken.ID)
	if err != nil {
		return err
	}
	defer release()
	if err := object.requireFree(ctx); err != nil {
		return err
	}
	send := func(conn *transport.Conn) error {
		switch err := add(conn); {
		case !transport.Is(err, transport.AlreadyExists):
			return err
		case conn.Repeated():
			return nil
		}
		return object.taken
	}
	return writeRequest{send: send, tookEffect: object.exists, unconfirmedNote: notKnownIfMade(object.taken.Kind)}.confirm(ctx, s)
}
