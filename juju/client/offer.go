package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Offer makes some of an application's endpoints available to other models.
type Offer struct {
	Name, Application string
	Endpoints         []string
	// The controller fills in the fields below.
	URL, ModelUUID string
	// Juju shows connections and Application only to the offer's administrators.
	connections []params.OfferConnection
	// Users holds only the caller, unless the caller has admin access.
	Users Grants
}

func offerOf(raw params.ApplicationOfferAdminDetailsV5) Offer {
	offer := Offer{
		Name: raw.OfferName, Application: raw.ApplicationName,
		URL: raw.OfferURL, ModelUUID: strings.TrimPrefix(raw.SourceModelTag, "model-"),
	}
	for _, endpoint := range raw.Endpoints {
		offer.Endpoints = append(offer.Endpoints, endpoint.Name)
	}
	offer.connections = raw.Connections
	offer.Users = Grants{}
	for _, user := range raw.Users {
		offer.Users[user.UserName] = user.Access
	}
	slices.Sort(offer.Endpoints)
	return offer
}

// OfferURL returns the URL that an offer of this name has in the model.
func (m ModelIdentity) OfferURL(name string) string {
	return canon.OfferURL{Owner: m.Owner, Model: m.Name, Name: name}.String()
}

// FindOffer reads an offer by its URL. Juju answers "not found" both for an offer that is gone and for one that the
// user may not see.
func (c *Client) FindOffer(ctx context.Context, url canon.OfferURL) (Offer, error) {
	args := params.OfferURLs{OfferURLs: []string{url.String()}}
	item, err := readOne(ctx, c.controller, "ApplicationOffers", "ApplicationOffers", args,
		func(r params.ApplicationOfferResult) *params.Error { return r.Error })
	switch {
	case transport.Is(err, transport.NotFound), err == nil && item.Result == nil:
		return Offer{}, &NotFoundError{"offer", url.String()}
	case err != nil:
		return Offer{}, err
	}
	return offerOf(*item.Result), nil
}

// Offer reads one of the model's offers from a cached list of them all. Listing needs admin access, so no offer is hidden.
// But Juju leaves out one that it fails to describe, as when the cloud does not answer, so only the status proves it gone.
func (m *Model) Offer(ctx context.Context, name string) (offer Offer, err error) {
	gone, window := &NotFoundError{"offer", m.OfferURL(name)}, newRetryWindow()
	err = transport.Poll(ctx, func() (done bool, waitingFor string, err error) {
		offer, err = findIn(ctx, m.offers, gone, func(o Offer) bool { return o.Name == name })
		if !errors.Is(err, gone) {
			return true, "", err
		}
		status, err := m.status.Fresh(ctx)
		if err != nil {
			return false, "", err
		}
		switch _, exists := status.full.Offers[name]; {
		case !exists:
			return true, "", gone
		case window.expired():
			return true, "", errors.New("the model has the offer, but the controller fails to describe it; its log says why")
		}
		return false, "the controller to describe the offer", nil
	})
	return offer, err
}

// confirmedOffer is FindOffer that takes "not found" for an answer only after asking the offer's model, if the user may.
func (c *Client) confirmedOffer(ctx context.Context, url canon.OfferURL) (Offer, error) {
	offer, missing := c.FindOffer(ctx, url)
	if !IsNotFound(missing) {
		return offer, missing
	}
	model, err := c.Model(ctx, url.Owner+"/"+url.Model)
	if err == nil {
		offer, err = model.Offer(ctx, url.Name)
	}
	if IsNotFound(err) || IsDenied(err) {
		return Offer{}, missing
	}
	return offer, err
}

// lookUpOffer reads one of the model's offers without the cache.
func (m *Model) lookUpOffer(ctx context.Context, name string) (Offer, error) {
	return m.client.FindOffer(ctx, canon.OfferURL{Owner: m.Owner, Model: m.Name, Name: name})
}

// OfferNameTaken reports whether the model has an offer of that name. One that is very new may be missed.
func (m *Model) OfferNameTaken(ctx context.Context, name string) (bool, error) {
	status, err := m.status.Recent(ctx)
	if err != nil {
		return false, err
	}
	if _, listed := status.full.Offers[name]; !listed {
		return false, nil
	}
	_, err = m.lookUpOffer(ctx, name) // this run may have removed it since
	return err == nil, ignoreNotFound(err)
}

func (m *Model) fetchOffers(ctx context.Context) ([]Offer, error) {
	return m.queryOffers(ctx, "ListApplicationOffers")
}

func (m *Model) queryOffers(ctx context.Context, method string) ([]Offer, error) {
	args := params.OfferFilters{Filters: []params.OfferFilter{{OwnerName: m.Owner, ModelName: m.Name}}}
	reply, err := read[params.QueryApplicationOffersResultsV5](ctx, m.client.controller, "ApplicationOffers", method, args)
	var all []Offer
	for _, raw := range reply.Results {
		// Offers are found by the model's name, which a newer model may have taken.
		if offer := offerOf(raw); offer.ModelUUID == m.UUID {
			all = append(all, offer)
		}
	}
	return all, m.notFoundIfModelGone(ctx, err)
}

// CreateOffer makes an offer, and refuses a name that is in use: Juju would overwrite the other offer.
func (m *Model) CreateOffer(ctx context.Context, offer Offer) error {
	object := uniqueObject{&AlreadyExistsError{"offer", offer.Name, m.OfferURL(offer.Name)}, func(ctx context.Context) error {
		_, err := m.lookUpOffer(ctx, offer.Name)
		return err
	}}
	var request func(*transport.Conn) error
	return m.client.createUnique(ctx, m.client.controller, object, func(conn *transport.Conn) error {
		if request == nil { // its retryWindow starts with the first attempt
			request = m.offerRequest(offer)
		}
		return request(conn)
	})
}

// PutOffer gives an offer these endpoints and no others.
func (m *Model) PutOffer(ctx context.Context, offer Offer) error {
	if err := m.Require(ctx, transport.ChangeOfferEndpoints); err != nil {
		return err
	}
	return m.client.controller.Write(ctx, m.offerRequest(offer))
}

func (m *Model) offerRequest(offer Offer) func(*transport.Conn) error {
	endpoints := map[string]string{}
	for _, name := range offer.Endpoints {
		endpoints[name] = name
	}
	args := params.AddApplicationOffers{Offers: []params.AddApplicationOffer{{
		ModelTag: m.tag(), OfferName: offer.Name, ApplicationName: offer.Application, Endpoints: endpoints,
	}}}
	// Another resource of this run may be about to deploy the application, or to remove a consumer of a dropped endpoint.
	window := newRetryWindow()
	return func(conn *transport.Conn) error {
		args.Offers[0].OwnerTag = userTag(conn.User()) // Juju assumes it, but JAAS refuses an offer without it
		err := callItems(conn, "ApplicationOffers", "Offer", args)
		if transport.Is(err, transport.NotFound, transport.InUse) {
			return m.retryUntilDeployed(window, err)
		}
		return err
	}
}
