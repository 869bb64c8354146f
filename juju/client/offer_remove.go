package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/juju/juju/core/status"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

const (
	// consumerGrace is the time that the offering model gets to notice relations that their consumers have just removed.
	consumerGrace = 5 * time.Second
	// consumerWait is how long a removal waits for a consumer that shows no sign of leaving.
	consumerWait = 15 * time.Second
)

// RemoveOffer removes an offer once its consumers have left. With Force, it waits for consumerGrace and then removes
// their relations.
func (m *Model) RemoveOffer(ctx context.Context, name string, how Removal) error {
	if _, err := m.Offer(ctx, name); err != nil {
		return err
	}
	permit, err := m.gate(ctx, Target{Offer: name}, how)
	if err != nil {
		return err
	}
	remove := func(conn *transport.Conn) error { return permit.destroyOffer(conn, name, false) }
	err = writeWhenUnused(ctx, m.client.controller, retryWindowOf(consumerGrace), remove)
	switch {
	case !transport.Is(err, transport.InUse) || ctx.Err() != nil: // there are no consumers to deal with, or no time
	case how.Force:
		err = m.cutOffConsumers(ctx, name, how)
	default:
		err = permit.removeOfferOnceLeft(ctx, name, remove)
	}
	if err != nil {
		return err
	}
	return m.offers.Await(ctx, func(all []Offer) (bool, string, error) {
		return !slices.ContainsFunc(all, func(o Offer) bool { return o.Name == name }), "the offer to be removed", nil
	})
}

// removeOfferOnceLeft waits for as long as the offer has connections from models that left it in this run. A busy
// offering model can take long to end those, and can even hear of a relation only after its consumer has removed it.
func (p permit) removeOfferOnceLeft(ctx context.Context, name string, remove func(*transport.Conn) error) error {
	var refusal error
	for {
		dropped, err := p.dropDeparted(ctx, name, refusal != nil)
		if err != nil {
			return err
		}
		if refusal != nil && !dropped {
			// The last of them may have gone since that refusal.
			if err := p.model.client.controller.Write(ctx, remove); !transport.Is(err, transport.InUse) {
				return err
			}
			return refusal
		}
		refusal = p.model.writeWhenUnconsumed(ctx, p.model.client.controller, Target{Offer: name}, remove)
		if _, consumed := errors.AsType[*ConsumedError](refusal); !consumed {
			return refusal
		}
	}
}

// cutOffConsumers force-removes an offer's relations and then the offer. The order matters: if removing the offer has
// to remove a relation that no unit has joined, Juju lowers the application's relation count twice, and can then never
// remove the application or its model.
func (m *Model) cutOffConsumers(ctx context.Context, name string, how Removal) error {
	offer, err := m.lookUpOffer(ctx, name)
	if err != nil {
		return ignoreNotFound(err)
	}
	m.status.Forget() // a consumer may have come during the wait, so the gate asks again
	m.offers.Forget()
	permit, err := m.gate(ctx, Target{Offer: name}, how)
	if err != nil {
		return err
	}
	oneByOne, err := m.Can(ctx, transport.EndsConnections)
	if err == nil && oneByOne {
		err = permit.endConnections(ctx, offer.connections, true)
	}
	if err != nil {
		return err
	}
	return m.client.controller.Write(ctx, func(conn *transport.Conn) error { return permit.destroyOffer(conn, name, true) })
}

// ConsumedError says that Juju refused a removal because other models use an offer.
type ConsumedError struct{ Consumers []string }

func (e *ConsumedError) Error() string {
	return "it is still in use, by consumers that this run does not remove: " + strings.Join(e.Consumers, ", ")
}

// writeWhenUnconsumed repeats a removal that Juju refuses as in use. It gives up after consumerWait on consumers that stay.
func (m *Model) writeWhenUnconsumed(ctx context.Context, s *transport.Session, target Target, remove func(*transport.Conn) error) error {
	for {
		err := writeWhenUnused(ctx, s, retryWindowOf(consumerWait), remove)
		if !transport.Is(err, transport.InUse) || ctx.Err() != nil {
			return err
		}
		inv, lookErr := m.inventoryFor(ctx, target, 0)
		if lookErr != nil {
			return lookErr
		}
		switch staying := inv.lossOf(target).Names[LostConsumers]; {
		case m.client.isRemovingRelations():
		case len(staying) > 0:
			return &ConsumedError{staying}
		case len(inv.offersOf(target)) == 0: // this user may not see them
			return err
		}
	}
}

// requireUnconsumed stands in for the refusal of a controller that would remove an application from under its consumers.
func (m *Model) requireUnconsumed(ctx context.Context, application string) error {
	offers, err := m.offers.Fresh(ctx)
	hidden := IsDenied(err)
	if hidden { // any user of the model can find its offers, but only an admin sees their connections
		offers, err = m.queryOffers(ctx, "FindApplicationOffers")
	}
	for _, offer := range offers {
		switch {
		case offer.Application != application:
		case hidden:
			return fmt.Errorf("it has the offer %q. This controller would remove the application even if other models consume "+
				"that offer, and only the model's admins can see whether any do. Have the offer removed first", offer.Name)
		case slices.ContainsFunc(offer.connections, func(c params.OfferConnection) bool { return c.Status.Status != status.Broken }):
			return transport.Errorf(transport.InUse, "its offer %q is in use", offer.Name)
		}
	}
	return err
}

func (c *Client) isRemovingRelations() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.models {
		if m.isRemovingRelation(func(Relation) bool { return true }) {
			return true
		}
	}
	return false
}

// consumersByOffer names the relations that other models have to each offer, but for those that are on their way out.
func (m *Model) consumersByOffer(ctx context.Context, maxAge time.Duration) (map[string][]string, error) {
	offers, err := m.offers.Within(ctx, maxAge)
	if err != nil {
		return nil, err
	}
	models, err := m.client.modelList.Recent(ctx)
	consumers := map[string][]string{}
	for _, offer := range offers {
		for _, connection := range offer.connections {
			if connection.Status.Status == status.Broken {
				continue
			}
			model := strings.TrimPrefix(connection.SourceModelTag, "model-")
			if i := slices.IndexFunc(models, func(known ModelIdentity) bool { return known.UUID == model }); i >= 0 {
				model = models[i].Owner + "/" + models[i].Name
			}
			consumers[offer.Name] = append(consumers[offer.Name],
				fmt.Sprintf("%s by model %s (relation %d)", offer.Name, model, connection.RelationId))
		}
	}
	return consumers, err
}
