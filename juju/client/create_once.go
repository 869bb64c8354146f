package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client/transport"
)

type createdObject struct{ kind, id string }

// createOnce makes an object whose ID the controller chooses, and never two.
// When the reply is lost, lookalikes lists the objects that have appeared and
// fit the request; those that this run has already claimed are left out. The
// caller makes one object of a kind at a time, or two requests could claim the same.
func (m *Model) createOnce(ctx context.Context, kind string,
	create func(*transport.Conn) (string, error), lookalikes func(context.Context) ([]string, error),
) (id string, err error) {
	recognise := func(ctx context.Context) (bool, error) {
		ids, err := lookalikes(ctx)
		ids = slices.DeleteFunc(ids, func(id string) bool {
			_, claimed := m.created.Load(createdObject{kind, id})
			return claimed
		})
		switch {
		case err != nil || len(ids) == 0:
			return false, err
		case len(ids) > 1:
			slices.Sort(ids)
			return false, fmt.Errorf("the controller's reply was lost, and any of the %ss %s may be the new one: import or remove it before the next apply",
				kind, strings.Join(ids, ", "))
		}
		id = ids[0]
		return true, nil
	}
	sent := false
	err = m.session.WriteOnce(ctx, func(conn *transport.Conn) (err error) {
		sent = true
		id, err = create(conn)
		return err
	}, func(*transport.Conn) (bool, error) { return recognise(ctx) })
	switch {
	case err == nil:
	case !sent || !IsUnanswered(err):
		return "", err
	case !landed(ctx, recognise):
		return "", &UnconfirmedError{fmt.Errorf("%w; it is not known whether Juju made the %s", err, kind)}
	}
	m.created.Store(createdObject{kind, id}, true)
	return id, nil
}
