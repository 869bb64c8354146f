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
	// lookalikes lists the objects that have appeared and fit the request.
	lookalikes func(context.Context) (ids []string, err error)
	// marked says that every lookalike bears the request's Mark, and so is ours.
	marked bool
	// discard removes an object that the request has just made.
	discard func(ctx context.Context, id string) error
}

// createOnce makes one object, and never two. When the reply is lost, it is the
// lookalike that this run has not claimed yet. The caller makes one object of a
// kind at a time, or two requests could claim the same. An ID may come with an error.
func (m *Model) createOnce(ctx context.Context, c creation) (id string, err error) {
	recognise := func(ctx context.Context) (bool, error) {
		found, err := m.unclaimed(ctx, c)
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
	request := writeRequest{send: send, tookEffect: recognise, resend: resendIfNoEffect, unconfirmedNote: notKnownIfMade(c.kind)}
	found, err := request.run(ctx, m.session)
	if resent && transport.Is(err, transport.AlreadyExists) { // the first request may have run late
		found, _ = recognise(ctx)
	}
	if err != nil && !found {
		return "", err
	}
	m.created.Store(createdObject{c.kind, id}, true)
	if resent && err == nil {
		return m.withoutTwin(ctx, c, id)
	}
	return id, nil
}

// unclaimed returns the ID of a lookalike that no resource of this run has, or "".
func (m *Model) unclaimed(ctx context.Context, c creation) (string, error) {
	ids, err := c.lookalikes(ctx)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, claimed := m.created.Load(createdObject{c.kind, id})
		return claimed
	})
	switch {
	case err != nil || len(ids) == 0:
		return "", err
	case len(ids) > 1 && !c.marked:
		slices.Sort(ids)
		return "", fmt.Errorf("the controller's reply was lost, and any of the %ss %s may be the new one: import or remove it before the next apply",
			c.kind, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

// withoutTwin follows a request that was sent again: a controller that had stalled may
// have run the first one after all. The second object goes, since only that is surely ours.
func (m *Model) withoutTwin(ctx context.Context, c creation, second string) (string, error) {
	first, err := m.unclaimed(ctx, c)
	if first == "" {
		return second, err
	}
	m.created.Store(createdObject{c.kind, first}, true)
	if err := c.discard(ctx, second); err != nil {
		return first, fmt.Errorf("a request that was sent again also made the %s %s, which must be removed by hand: %w", c.kind, second, err)
	}
	if c.marked { // there may have been more than two requests
		return m.withoutTwin(ctx, c, first)
	}
	return first, nil
}
