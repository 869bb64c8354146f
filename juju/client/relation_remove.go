package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/juju/juju/rpc/params"
)

// Unrelate removes a relation and waits until it is gone. A consumed offer that
// this provider added goes with its last relation.
func (m *Model) Unrelate(ctx context.Context, relation Relation, how Removal) error {
	m.removing.Store(relation, true)
	defer m.removing.Delete(relation)

	permit, err := m.gate(ctx, Target{Relation: &relation}, how)
	if err != nil {
		return err
	}
	found, err := permit.unrelateByNumber(ctx, relation)
	if err == nil && !found {
		err = permit.unrelateByEndpoints(ctx, relation)
	}
	return m.withBlockingUnits(ctx, m.notFoundIfModelGone(ctx, err), "its removal is held up by", func(s *Status) []Unit {
		units := append(s.UnitsOf(relation.Provider.Application), s.UnitsOf(relation.Requirer.Application)...)
		return slices.DeleteFunc(units, func(u Unit) bool { return u.Status != "error" })
	})
}

// unrelateByNumber removes a relation between two applications of the model by its number, and returns false if the
// cached status does not have it. An old status is safe to use, because Juju never reuses a number.
func (p permit) unrelateByNumber(ctx context.Context, relation Relation) (found bool, err error) {
	m := p.model
	status, err := m.status.Recent(ctx)
	if err != nil {
		return false, err
	}
	number, known := status.relationNumbers[relation.key()]
	if !known || !status.HasApplication(relation.Provider.Application) || !status.HasApplication(relation.Requirer.Application) {
		return false, nil
	}
	if err := p.destroyRelation(ctx, params.DestroyRelation{RelationId: number}, false); err != nil {
		return false, ignoreNotFound(err)
	}
	return true, m.dyingRelations.awaitGone(ctx, number, fmt.Sprintf("relation %q", relation))
}

// relationErrors finds out which relations exist. Juju has no call that reads a single relation, so this asks to resume
// them. That changes nothing, because only cross-model relations can be suspended.
func (m *Model) relationErrors(ctx context.Context, numbers []int) ([]error, error) {
	args := params.RelationSuspendedArgs{Args: make([]params.RelationSuspendedArg, len(numbers))}
	for i, number := range numbers {
		args.Args[i].RelationId = number
	}
	return m.bulkErrors(ctx, "Application", "SetRelationsSuspended", args)
}

// unrelateByEndpoints removes any relation and polls the model's status, which also shows the state of a consumed offer.
func (p permit) unrelateByEndpoints(ctx context.Context, relation Relation) error {
	m := p.model
	if err := p.destroyByEndpoints(ctx, relation, false); err != nil {
		return err
	}
	var last *Status
	forced, grace := false, retryWindowOf(remoteSideGrace)
	err := m.status.Await(ctx, func(status *Status) (bool, string, error) {
		last = status
		var err error
		if status.hasRelation(relation) && !forced {
			// Juju waits for the offering model to confirm, which it never does if the offer or its half of the relation is gone.
			if status.endsAtDeadOffer(relation) || (grace.expired() && m.isStranded(ctx, status, relation)) {
				forced, err = true, p.destroyByEndpoints(ctx, relation, true)
			}
		}
		return !status.hasRelation(relation), fmt.Sprintf("relation %q to be removed", relation), err
	})
	if err != nil {
		return err
	}
	for _, end := range []Endpoint{relation.Provider, relation.Requirer} {
		if consumed, remote := last.full.RemoteApplications[end.Application]; remote {
			m.recordDeparture(consumed.OfferURL)
			return m.releaseOffer(ctx, end.Application)
		}
	}
	return nil
}

func (p permit) destroyByEndpoints(ctx context.Context, relation Relation, force bool) error {
	args := params.DestroyRelation{Endpoints: []string{relation.Provider.String(), relation.Requirer.String()}}
	err := p.destroyRelation(ctx, args, force)
	if err == nil || IsUnanswered(err) {
		return err
	}
	// Juju has several ways of saying that an application, an endpoint or the relation is missing.
	if status, lookErr := p.model.status.Fresh(ctx); lookErr == nil && !status.hasRelation(relation) {
		return nil
	}
	return err
}

// isRemovingRelation reports whether this run is removing a relation that matches.
func (m *Model) isRemovingRelation(matches func(Relation) bool) (found bool) {
	m.removing.Range(func(relation, _ any) bool {
		found = matches(relation.(Relation))
		return !found
	})
	return found
}
