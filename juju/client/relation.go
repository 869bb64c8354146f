package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// Endpoint is one side of a relation. A consumed offer goes by its local name.
type Endpoint struct {
	Application string
	// Name may be "" in a request, to let Juju infer it.
	Name string
}

func (e Endpoint) String() string { return strings.TrimSuffix(e.Application+":"+e.Name, ":") }

func (e Endpoint) covers(actual Endpoint) bool {
	return e.Application == actual.Application && (e.Name == "" || e.Name == actual.Name)
}

// Relation joins two endpoints.
type Relation struct{ Provider, Requirer Endpoint }

func (r Relation) String() string { return r.Provider.String() + " " + r.Requirer.String() }

// key is the same whichever side comes first.
func (r Relation) key() string {
	a, b := r.Provider.String(), r.Requirer.String()
	return min(a, b) + " " + max(a, b)
}

func (r Relation) involves(application string) bool {
	return r.Provider.Application == application || r.Requirer.Application == application
}

// relationOf is not ok for a peer relation.
func relationOf(ends []params.EndpointStatus) (Relation, bool) {
	if len(ends) != 2 {
		return Relation{}, false
	}
	provider, requirer := ends[0], ends[1]
	if provider.Role != "provider" {
		provider, requirer = requirer, provider
	}
	return Relation{Endpoint{provider.ApplicationName, provider.Name}, Endpoint{requirer.ApplicationName, requirer.Name}}, true
}

// RelationsOf lists an application's relations to others.
func (s *Status) RelationsOf(application string) []Relation {
	return s.relationsWhere(func(r Relation) bool { return r.involves(application) })
}

func (s *Status) relationsBetween(a, b Endpoint) []Relation {
	return s.relationsWhere(func(r Relation) bool {
		return (a.covers(r.Provider) && b.covers(r.Requirer)) || (b.covers(r.Provider) && a.covers(r.Requirer))
	})
}

func (s *Status) relationsWhere(match func(Relation) bool) []Relation {
	var found []Relation
	for _, relation := range s.relations {
		if match(relation) {
			found = append(found, relation)
		}
	}
	slices.SortFunc(found, func(a, b Relation) int { return strings.Compare(a.key(), b.key()) })
	return found
}

func (s *Status) hasRelation(r Relation) bool {
	_, ok := s.relation(r)
	return ok
}

func (s *Status) relation(wanted Relation) (Relation, bool) {
	if wanted.Provider.Name == "" || wanted.Requirer.Name == "" {
		if fitting := s.relationsBetween(wanted.Provider, wanted.Requirer); len(fitting) == 1 {
			return fitting[0], true
		}
	}
	found, ok := s.relations[wanted.key()]
	return found, ok
}

// Integration is a relation, with the URL of the offer on its remote side if it has one.
type Integration struct {
	Relation
	// Offers gives URLs by local name.
	Offers map[string]string
}

// Integration reads a relation. Its sides may be given in either order, and without endpoint names if Relate left it
// unconfirmed. A relation to an offer that has been removed counts as not found.
func (m *Model) Integration(ctx context.Context, wanted Relation) (Integration, error) {
	status, err := m.status.Containing(ctx, func(s *Status) bool { return s.hasRelation(wanted) })
	if err != nil {
		return Integration{}, err
	}
	relation, ok := status.relation(wanted)
	if !ok || status.endsAtDeadOffer(relation) {
		return Integration{}, &NotFoundError{"integration", wanted.String()}
	}
	return status.integration(relation), nil
}

func (s *Status) integration(relation Relation) Integration {
	found := Integration{Relation: relation, Offers: map[string]string{}}
	for _, end := range []Endpoint{relation.Provider, relation.Requirer} {
		if remote, ok := s.full.RemoteApplications[end.Application]; ok {
			found.Offers[end.Application] = remote.OfferURL
		}
	}
	return found
}

// RelationsLike lists the relations that fit any of the patterns, whose sides may be in either order and lack endpoint names.
func (m *Model) RelationsLike(ctx context.Context, patterns ...Relation) ([]Relation, error) {
	like := func(s *Status) (found []Relation) {
		for _, pattern := range patterns {
			found = append(found, s.relationsBetween(pattern.Provider, pattern.Requirer)...)
		}
		return slices.Compact(found)
	}
	status, err := m.status.Containing(ctx, func(s *Status) bool { return len(like(s)) > 0 })
	if err != nil {
		return nil, err
	}
	return like(status), nil
}

// Relate joins two endpoints. If they are related already, it waits for a relation that is being removed, and returns
// an AlreadyExistsError for any other. via lists the subnets that cross-model traffic leaves from. With an
// UnconfirmedError, it returns the endpoints as they were asked for.
func (m *Model) Relate(ctx context.Context, a, b Endpoint, via []string) (Relation, error) {
	return m.relate(ctx, a, b, via, func() error { return nil })
}

// relate is Relate with a function that is called when a side is missing, and whose error ends the wait for that side.
func (m *Model) relate(ctx context.Context, a, b Endpoint, via []string, onMissing func() error) (Relation, error) {
	before, err := m.relationsBefore(ctx, a, b)
	if err != nil {
		return Relation{}, err
	}
	var made Relation
	appeared := func(ctx context.Context) (bool, error) {
		status, err := m.status.Fresh(ctx)
		if err != nil {
			return false, err
		}
		for _, relation := range status.relationsBetween(a, b) {
			if !slices.Contains(before, relation) {
				made = relation
				return true, nil
			}
		}
		return false, nil
	}
	args := params.AddRelation{Endpoints: []string{a.String(), b.String()}, ViaCIDRs: via}
	window := newRetryWindow()
	send := func(conn *transport.Conn) error {
		reply, err := call[params.AddRelationResults](conn, "Application", "AddRelation", args)
		switch {
		case err == nil:
			made, err = relationFromReply(reply)
		case transport.Is(err, transport.Dying):
			before = nil
			return transport.Busy(err)
		case transport.Is(err, transport.NotFound):
			if err := onMissing(); err != nil {
				return err
			}
			// With plain names, Terraform does not know to deploy the applications first.
			return m.retryUntilDeployed(window, err)
		case transport.Is(err, transport.AlreadyExists):
			found, lookErr := appeared(ctx)
			if lookErr != nil || (found && conn.Repeated()) {
				return lookErr
			}
			if len(before) > 0 {
				made = before[0]
			}
			return &AlreadyExistsError{"integration", made.String(), m.UUID + ":" + made.ID()}
		}
		return err
	}
	switch err = (writeRequest{send: send, tookEffect: appeared}).confirm(ctx, m.session); {
	case !IsUnconfirmed(err):
		return made, err
	case len(before) > 0: // a later run could not tell the new relation from the one that was there
		return made, errors.Unwrap(err)
	}
	return Relation{a, b}, err
}

// AnyEndpoint stands in an ID for an endpoint that Juju has yet to infer.
const AnyEndpoint = "*"

// ID spells the relation as it stands in a resource's ID, after the model.
func (r Relation) ID() string {
	return strings.Join([]string{
		r.Provider.Application, cmp.Or(r.Provider.Name, AnyEndpoint), r.Requirer.Application, cmp.Or(r.Requirer.Name, AnyEndpoint),
	}, ":")
}

// relationsBefore returns the relations that already join two endpoints. It trusts a cached status that shows none,
// which saves reading the status for each new relation.
func (m *Model) relationsBefore(ctx context.Context, a, b Endpoint) ([]Relation, error) {
	status, err := m.status.Recent(ctx)
	if err == nil && len(status.relationsBetween(a, b)) > 0 {
		status, err = m.status.Fresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	return status.relationsBetween(a, b), nil
}

func relationFromReply(reply params.AddRelationResults) (Relation, error) {
	var ends []params.EndpointStatus
	for application, endpoint := range reply.Endpoints {
		ends = append(ends, params.EndpointStatus{ApplicationName: application, Name: endpoint.Name, Role: endpoint.Role})
	}
	relation, ok := relationOf(ends)
	if !ok {
		return relation, fmt.Errorf("the controller made a relation with %d sides, not two", len(ends))
	}
	return relation, nil
}
