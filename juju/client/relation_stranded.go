package client

import (
	"context"
	"slices"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
)

// remoteSideGrace lets the two sides of a relation across models part in good order.
const remoteSideGrace = 10 * time.Second

// isStranded reports whether a leaving relation waits only for an offering model
// that has already dropped it. Juju can lose the news that the far units have
// left, and then keeps the relation for ever. With no proof, the answer is no.
func (m *Model) isStranded(ctx context.Context, status *Status, relation Relation) bool {
	near, far := relation.Requirer.Application, relation.Provider.Application
	if _, remote := status.full.RemoteApplications[near]; remote {
		near, far = far, near
	}
	consumed, remote := status.full.RemoteApplications[far]
	if !remote || slices.ContainsFunc(status.UnitsOf(near), func(u Unit) bool { return u.AgentStatus != "idle" || u.Status == "error" }) {
		return false
	}
	url, err := canon.ParseOfferURL(consumed.OfferURL)
	if err != nil || url.Controller != "" {
		return false
	}
	offer, err := m.client.FindOffer(ctx, url)
	if err != nil || offer.Application == "" {
		return false
	}
	// A connection names only its model, so each must be owed to a relation that stays.
	unexplained := 0
	for _, connection := range offer.connections {
		if connection.SourceModelTag == m.tag() {
			unexplained++
		}
	}
	for _, other := range status.RelationsOf(far) {
		if !m.isRemovingRelation(func(r Relation) bool { return r.key() == other.key() }) {
			unexplained--
		}
	}
	return unexplained <= 0
}

// departure says that a model has no relation left with an offer.
type departure struct{ modelTag, offerURL string }

// dropDeparted ends, without force, the offering side of relations whose other side this run
// removed. Juju can lose that news too, and then holds the offer to be in use for ever.
func (m *Model) dropDeparted(ctx context.Context, name string) error {
	offer, err := m.lookUpOffer(ctx, name)
	if err != nil {
		return ignoreNotFound(err)
	}
	for _, connection := range offer.connections {
		if _, left := m.client.departed.Load(departure{connection.SourceModelTag, m.OfferURL(name)}); !left {
			continue
		}
		err := write(ctx, m.session, "Application", "DestroyRelation", params.DestroyRelation{RelationId: connection.RelationId})
		if err = ignoreNotFound(err); err != nil {
			return err
		}
	}
	return nil
}
