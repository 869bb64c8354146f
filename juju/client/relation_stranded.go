package client

import (
	"context"
	"slices"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// remoteSideGrace is the time that the removal of a cross-model relation gets before it is checked for being stranded.
const remoteSideGrace = 10 * time.Second

// isStranded reports whether a dying cross-model relation is waiting for an offering model that has already removed it.
// Juju can lose the message that the remote units have left, and then keeps the relation for ever. When in doubt, it
// returns false.
func (m *Model) isStranded(ctx context.Context, status *Status, relation Relation) bool {
	near, far := relation.Requirer.Application, relation.Provider.Application
	if _, remote := status.full.RemoteApplications[near]; remote {
		near, far = far, near
	}
	consumed, remote := status.full.RemoteApplications[far]
	unsettled := func(u Unit) bool { return u.AgentStatus != "idle" || u.Status == "error" }
	if !remote || slices.ContainsFunc(status.UnitsOf(near), unsettled) {
		return false
	}
	url, err := canon.ParseOfferURL(consumed.OfferURL)
	if err != nil || url.Controller != "" {
		return false
	}
	offer, err := m.client.confirmedOffer(ctx, url)
	if IsNotFound(err) { // If the offer's model went with it, this one may never hear of that. But the offer may only be hidden.
		login, err := m.client.controller.Login(ctx)
		return err == nil && (login.ControllerAccess == "superuser" || login.User == url.Owner)
	}
	if err != nil || offer.Application == "" {
		return false
	}
	// An offer's connection names the consuming model but not the relation. So the relation is gone from the offering
	// model only if the relations that stay account for all of this model's connections.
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

// dropRelationsToDeadOffers force-removes an application's relations whose offers no longer exist. No Terraform state has
// them, since Read reports them as removed, and Juju 4 would keep the application for ever while it waits for their other
// sides.
func (p permit) dropRelationsToDeadOffers(ctx context.Context, application string) error {
	for _, relation := range p.inventory.RelationsOf(application) {
		if !p.inventory.endsAtDeadOffer(relation) {
			continue
		}
		if err := p.destroyByEndpoints(ctx, relation, true); err != nil {
			return err
		}
	}
	return nil
}

// departure records that this run removed a relation from a model to an offer.
type departure struct{ modelTag, offerURL string }

func (m *Model) recordDeparture(storedURL string) {
	if url, err := canon.ParseOfferURL(storedURL); err == nil {
		m.client.departed.Store(departure{m.tag(), url.String()}, m)
	}
}

// hasDeparted reports whether this run removed a relation from a model to an offer, and the model now has none, under any name.
func (c *Client) hasDeparted(ctx context.Context, modelTag string, url canon.OfferURL) bool {
	consumer, left := c.departed.Load(departure{modelTag, url.String()})
	if !left {
		return false
	}
	status, err := consumer.(*Model).status.Fresh(ctx)
	if err != nil {
		return IsNotFound(err)
	}
	for alias, remote := range status.full.RemoteApplications {
		if (OfferRef{URL: url}).consumedAs(remote.OfferURL) && len(status.RelationsOf(alias)) > 0 {
			return false
		}
	}
	return true
}

// dropDeparted ends the offering model's half of each relation that this run removed from a consuming model. Juju can
// lose the message between the two, and then considers the offer in use for ever. It reports whether there was any.
//
// Juju 4 ends those only with the offer, by force. That cuts short the units' hooks, so it is done only if overdue.
func (p permit) dropDeparted(ctx context.Context, name string, overdue bool) (dropped bool, err error) {
	m := p.model
	offer, err := m.lookUpOffer(ctx, name)
	if err != nil {
		return false, ignoreNotFound(err)
	}
	departed := slices.DeleteFunc(slices.Clone(offer.connections), func(c params.OfferConnection) bool {
		return !m.client.hasDeparted(ctx, c.SourceModelTag, canon.OfferURL{Owner: m.Owner, Model: m.Name, Name: name})
	})
	switch oneByOne, err := m.Can(ctx, transport.EndsConnections); {
	case err != nil || len(departed) == 0:
		return false, err
	case oneByOne:
		return true, p.endConnections(ctx, departed, false)
	case overdue && len(departed) == len(offer.connections):
		return true, m.client.controller.Write(ctx, func(conn *transport.Conn) error { return p.destroyOffer(conn, name, true) })
	}
	return false, nil
}

func (p permit) endConnections(ctx context.Context, connections []params.OfferConnection, force bool) error {
	for _, connection := range connections {
		err := p.destroyRelation(ctx, params.DestroyRelation{RelationId: connection.RelationId}, force)
		if err := ignoreNotFound(err); err != nil {
			return err
		}
	}
	return nil
}
