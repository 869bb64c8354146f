package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// OfferRef is the remote side of a cross-model relation.
type OfferRef struct {
	URL canon.OfferURL
	// Host is the controller that has the offer, and HostName its name if it is another one than the model's.
	Host     *Client
	HostName string
	// Alias is the wanted local name, or "" for the offer's own.
	Alias    string
	Endpoint string
}

func (r OfferRef) key() string { return r.HostName + ":" + r.URL.String() + " as " + r.Alias }

// consumedAs reports whether a consumed offer's stored URL means this offer.
// Juju's CLI writes a controller's name before the URL even of a local offer.
func (r OfferRef) consumedAs(stored string) bool {
	url, err := canon.ParseOfferURL(stored)
	sameController := r.HostName == "" || url.Controller == "" || url.Controller == r.HostName
	return err == nil && sameController && url.String() == r.URL.String()
}

// consumedAnnotation returns the key of the model annotation which records that this provider consumed an offer. Its
// value is the offer's UUID, which changes when the offer is removed and created again.
func consumedAnnotation(alias string) string { return ownAnnotationPrefix + "consumed-" + alias }

// RelateToOffer joins a local endpoint to an offer, and consumes the offer if the model has not yet.
func (m *Model) RelateToOffer(ctx context.Context, local Endpoint, offer OfferRef, via []string) (Relation, error) {
	user, err := offer.Host.User(ctx)
	if err != nil {
		return Relation{}, err
	}
	offer.URL = offer.URL.WithOwner(user)
	for {
		relation, err := m.consumeAndRelate(ctx, local, offer, via)
		if !errors.Is(err, errOfferReleased) {
			return relation, err
		}
	}
}

func (m *Model) consumeAndRelate(ctx context.Context, local Endpoint, offer OfferRef, via []string) (Relation, error) {
	alias, done, err := m.useOffer(ctx, offer)
	if err != nil {
		return Relation{}, err
	}
	defer done()
	relation, err := m.relate(ctx, local, Endpoint{alias, offer.Endpoint}, via, func() error { return m.requireConsumed(ctx, alias) })
	if err != nil {
		return relation, err
	}
	if err = m.awaitOtherReleases(ctx, alias, relation); err != nil && !errors.Is(err, errOfferReleased) {
		err = &UnconfirmedError{fmt.Errorf("finding out whether another Terraform run is removing the consumed offer: %w", err)}
	}
	return relation, err
}

// useOffer returns the offer's local name, and keeps it from being released until done is called.
func (m *Model) useOffer(ctx context.Context, offer OfferRef) (alias string, done func(), err error) {
	// Consumes that overlap can replace each other's result, and the relations made to it.
	unlock, err := m.client.locks.Lock(ctx, "the consumed offers of model", m.UUID)
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	if alias = m.consumed.aliasOf(offer.key()); alias == "" {
		if alias, err = m.consume(ctx, offer); err != nil {
			return "", nil, fmt.Errorf("consuming offer %q: %w", offer.URL, err)
		}
	}
	return alias, m.consumed.use(offer.key(), alias), nil
}

func (m *Model) consume(ctx context.Context, offer OfferRef) (string, error) {
	details, err := offer.Host.consumeDetails(ctx, offer.URL)
	if err != nil {
		return "", err
	}
	// A release that is under way would go on to remove the annotation that is written here.
	annotations, _, err := m.annotationsAfterReleases(ctx, func(string) bool { return true })
	if err != nil {
		return "", err
	}
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return "", err
	}
	alias, exists := status.localName(offer)
	if offer.Alias != "" && alias != offer.Alias {
		return "", fmt.Errorf("model %q already has something else named %q; give the offer another name, or none",
			m.Name, offer.Alias)
	}
	other, consumedTwice := status.localName(OfferRef{URL: offer.URL, HostName: offer.HostName})
	if !exists && consumedTwice && status.isConsumed(other) && !status.isDeadOffer(other) { // Juju 4 would ignore the request
		if err := m.requireOr(ctx, transport.SeveralAliases, fmt.Sprintf("the model already has this one as %q", other)); err != nil {
			return "", err
		}
	}
	if exists {
		recordedUUID := annotations[consumedAnnotation(alias)]
		remote := status.full.RemoteApplications[alias]
		switch {
		case status.isDeadOffer(alias), recordedUUID != "" && recordedUUID != details.Offer.OfferUUID:
			err = m.removeConsumed(ctx, alias, true)
		case isDying(remote.Life):
			err = m.awaitConsumedGone(ctx, alias)
		case !offersEndpoints(remote, details.Offer.Endpoints):
			return alias, m.sendConsume(ctx, offer, alias, details) // consuming it again adds the new endpoints
		default:
			return alias, nil
		}
		if err != nil {
			return "", err
		}
	}
	if err := m.ChangeAnnotations(ctx, map[string]string{consumedAnnotation(alias): details.Offer.OfferUUID}, nil); err != nil {
		return "", err
	}
	return alias, m.sendConsume(ctx, offer, alias, details)
}

func offersEndpoints(remote params.RemoteApplicationStatus, offered []params.RemoteEndpoint) bool {
	return !slices.ContainsFunc(offered, func(o params.RemoteEndpoint) bool {
		return !slices.ContainsFunc(remote.Endpoints, func(e params.RemoteEndpoint) bool { return e.Name == o.Name })
	})
}

func (m *Model) sendConsume(ctx context.Context, offer OfferRef, alias string, details params.ConsumeOfferDetails) error {
	arg := params.ConsumeApplicationArgV5{
		ApplicationOfferDetailsV5: *details.Offer, Macaroon: details.Macaroon, ControllerInfo: details.ControllerInfo,
		ApplicationAlias: alias,
	}
	if offer.HostName != "" && arg.ControllerInfo != nil {
		arg.ControllerInfo.Alias, arg.OfferURL = offer.HostName, offer.HostName+":"+offer.URL.String()
	}
	send := bulkCall("Application", "Consume", params.ConsumeApplicationArgsV5{Args: []params.ConsumeApplicationArgV5{arg}})
	return m.session.Write(ctx, func(conn *transport.Conn) error {
		err := send(conn)
		if transport.Is(err, transport.AlreadyExists) {
			// Another run may have consumed it in the same moment. Juju accepts the same offer a second time.
			err = send(conn)
		}
		if transport.Is(err, transport.Dying) {
			return transport.Busy(err)
		}
		return err
	})
}

// consumeDetails waits one retryWindow for the offer. If its URL is written as plain text, Terraform does not know to
// create the offer first.
func (c *Client) consumeDetails(ctx context.Context, url canon.OfferURL) (details params.ConsumeOfferDetails, err error) {
	args := params.ConsumeOfferDetailsArg{
		OfferURLs: params.OfferURLs{OfferURLs: []string{url.String()}, BakeryVersion: bakery.LatestVersion},
	}
	window := newRetryWindow()
	err = c.controller.Read(ctx, func(conn *transport.Conn) error {
		item, err := callOne(conn, "ApplicationOffers", "GetConsumeDetails", args,
			func(r params.ConsumeOfferDetailsResult) *params.Error { return r.Error })
		if transport.Is(err, transport.NotFound, transport.ModelGone) || (err == nil && item.Offer == nil) {
			// Not wrapped: it is the offer's model that may be gone, not the consumer's.
			return window.retry(errors.New("there is no such offer, or the provider's user has no access to it"))
		}
		details = item.ConsumeOfferDetails
		return err
	})
	return details, err
}

// localName returns the name under which the offer is consumed, or else a free one for it.
func (s *Status) localName(offer OfferRef) (alias string, exists bool) {
	for _, name := range slices.Sorted(maps.Keys(s.full.RemoteApplications)) {
		if offer.consumedAs(s.full.RemoteApplications[name].OfferURL) && (offer.Alias == "" || offer.Alias == name) {
			return name, true
		}
	}
	free := func(name string) bool {
		_, consumed := s.full.RemoteApplications[name]
		return names.IsValidApplication(name) && !consumed && !s.HasApplication(name)
	}
	for _, name := range []string{offer.Alias, offer.URL.Name, offer.URL.Name + "-" + offer.URL.Model} {
		if free(name) {
			return name, false
		}
	}
	for n := 1; ; n++ {
		if name := fmt.Sprintf("offer%d", n); free(name) {
			return name, false
		}
	}
}

func (s *Status) isDeadOffer(alias string) bool {
	return s.full.RemoteApplications[alias].Status.Status == "terminated"
}

func (s *Status) endsAtDeadOffer(r Relation) bool {
	return s.isDeadOffer(r.Provider.Application) || s.isDeadOffer(r.Requirer.Application)
}

// consumedOffers is what this run knows of a model's consumed offers.
type consumedOffers struct {
	mu      sync.Mutex
	aliases map[string]string // by OfferRef.key
	// users counts, by alias, the relations that are being made and that status may not show yet.
	users map[string]int
}

func (c *consumedOffers) aliasOf(key string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.aliases[key]
}

func (c *consumedOffers) use(key, alias string) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aliases == nil {
		c.aliases, c.users = map[string]string{}, map[string]int{}
	}
	c.aliases[key] = alias
	c.users[alias]++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.users[alias]--
	}
}

func (c *consumedOffers) inUse(alias string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.users[alias] > 0
}

func (c *consumedOffers) forget(alias string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.aliases, func(_, known string) bool { return known == alias })
}
