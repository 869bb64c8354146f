package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client/transport"
)

type createdObject struct{ kind, id string }

// creation is a request for an object whose ID the controller chooses.
type creation struct {
	kind    string
	request func(*transport.Conn) (id string, err error)
	// candidates lists the new objects that match the request.
	candidates func(context.Context) (ids []string, err error)
	// hasToken is true if every candidate carries the request's IdempotencyToken, and so is certainly ours.
	hasToken bool
	// discard removes an object that the request has just made.
	discard func(ctx context.Context, id string) error
}

// createOnce creates exactly one object. If the reply is lost, the object is the candidate that no other resource of
// this run owns. The caller must create one object of a kind at a time, or two requests could take the same candidate.
// An ID may be returned together with an error.
func (m *Model) createOnce(ctx context.Context, c creation) (id string, err error) {
	findCreated := func(ctx context.Context) (bool, error) {
		found, err := m.unownedCandidate(ctx, c)
		if found != "" {
			id = found
		}
		return found != "", err
	}
	resent := false
	send := func(conn *transport.Conn) (err error) {
		resent = conn.Repeated()
		id, err = c.request(conn)
		return err
	}
	request := writeRequest{send: send, tookEffect: findCreated, resend: resendIfNoEffect, unconfirmedNote: notKnownIfMade(c.kind)}
	found, err := request.run(ctx, m.session)
	if resent && transport.Is(err, transport.AlreadyExists) { // the first request may have run late
		found, _ = findCreated(ctx)
	}
	if err != nil && !found {
		return "", err
	}
	m.created.Store(createdObject{c.kind, id}, true)
	if resent && err == nil {
		return m.removeDuplicate(ctx, c, id)
	}
	return id, nil
}

// unownedCandidate returns the ID of a candidate that no resource of this run owns, or "".
func (m *Model) unownedCandidate(ctx context.Context, c creation) (string, error) {
	ids, err := c.candidates(ctx)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, owned := m.created.Load(createdObject{c.kind, id})
		return owned
	})
	switch {
	case err != nil || len(ids) == 0:
		return "", err
	case len(ids) > 1 && !c.hasToken:
		slices.Sort(ids)
		return "", fmt.Errorf("the controller's reply was lost, and any of the %ss %s may be the new one: find out which it is, "+
			"and import or remove it before the next apply", c.kind, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// removeDuplicate runs after a request was sent twice, since a stalled controller may have run both. It removes the
// object named in the second reply, the only one that is certainly ours, and returns the ID that stays.
func (m *Model) removeDuplicate(ctx context.Context, c creation, second string) (string, error) {
	first, err := m.unownedCandidate(ctx, c)
	if first == "" {
		return second, err
	}
	m.created.Store(createdObject{c.kind, first}, true)
	if err := c.discard(ctx, second); err != nil {
		return first, fmt.Errorf("the request was sent again after its reply was lost, and also created %s %s. Remove that one "+
			"with the Juju CLI, since the provider could not: %w",
			c.kind, second, err)
	}
	if c.hasToken { // there may have been more than two requests
		return m.removeDuplicate(ctx, c, first)
	}
	return first, nil
}
