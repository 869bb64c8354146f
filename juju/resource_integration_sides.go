package juju

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// side is one application block of an integration. What is unset or unknown is "".
type side struct{ Name, Endpoint, OfferURL, Controller string }

func sideOf(block shim.Value) side {
	return side{
		Name: block.At("name").String(), Endpoint: block.At("endpoint").String(),
		OfferURL: block.At("offer_url").String(), Controller: block.At("offering_controller").String(),
	}
}

func sidesOf(object shim.Value) (sides []side) {
	for _, block := range object.At("application").List() {
		sides = append(sides, sideOf(block))
	}
	return sides
}

func (s side) String() string {
	if name := cmp.Or(s.OfferURL, s.Name); name != "" {
		return client.Endpoint{Application: name, Name: s.Endpoint}.String()
	}
	return ""
}

func (s side) endpoint() client.Endpoint {
	return client.Endpoint{Application: s.Name, Name: s.Endpoint}
}

// parseSideURL takes "" for no offer, as modules pass it.
func parseSideURL(written string) (canon.OfferURL, error) {
	if strings.TrimSpace(written) == "" {
		return canon.OfferURL{}, nil
	}
	return canon.ParseOfferURL(written)
}

func (s side) offer(r *run) (client.OfferRef, error) {
	url, err := parseSideURL(s.OfferURL)
	if err != nil {
		return client.OfferRef{}, at("application", err)
	}
	host := r.offerHost(s.Controller, url)
	controller, err := r.offeringController(host)
	return client.OfferRef{URL: url, Host: controller, HostName: host, Alias: s.Name, Endpoint: s.Endpoint}, at("application", err)
}

// covers reports whether a written side means a stored one. user owns the offers whose URLs name no owner.
func (s side) covers(stored side, user func() string) bool {
	if s.Name != "" && s.Name != stored.Name || s.Endpoint != "" && s.Endpoint != stored.Endpoint {
		return false
	}
	if s.OfferURL == "" {
		return true
	}
	wanted, _ := parseSideURL(s.OfferURL)
	had, _ := parseSideURL(stored.OfferURL)
	if wanted.Owner != had.Owner && (wanted.Owner == "" || had.Owner == "") {
		wanted, had = wanted.WithOwner(user()), had.WithOwner(user())
	}
	return wanted.String() == had.String()
}

// sameHost reports whether both sides look for their offer on one controller.
func (op *operation) sameHost(written, stored side) bool {
	wanted, _ := parseSideURL(written.OfferURL)
	had, _ := parseSideURL(stored.OfferURL)
	host := op.run.offerHost(stored.Controller, had)
	// Whoever consumed an imported offer may have had another name for its controller.
	return written.OfferURL == "" || op.run.offerHost(written.Controller, wanted) == host || op.Memory.Imported && host == ""
}

func sidesMatch(ctx context.Context, op *operation) bool {
	written, stored := sidesOf(op.Config), sidesOf(op.Prior)
	if len(written) != 2 || len(stored) != 2 {
		return false
	}
	user := func() string {
		if op.run.controller == nil {
			return ""
		}
		name, _ := op.run.controller.User(ctx) // Read has just failed on the same error
		return name
	}
	means := func(w, s int) bool { return written[w].covers(stored[s], user) && op.sameHost(written[w], stored[s]) }
	return means(0, 0) && means(1, 1) || means(0, 1) && means(1, 0)
}

// storeSides completes each block with what Juju inferred, and keeps what was written.
func storeSides(op *operation, live client.Integration) {
	ends := []client.Endpoint{live.Provider, live.Requirer}
	blocks := op.State.At("application").List()
	fits := func(block shim.Value, end client.Endpoint) bool {
		s := sideOf(block)
		return s.OfferURL != "" || s.Name == end.Application
	}
	if len(blocks) == 2 && (!fits(blocks[0], ends[0]) || !fits(blocks[1], ends[1])) {
		slices.Reverse(ends)
	}
	stored := make([]shim.Object, len(ends))
	for i, end := range ends {
		stored[i] = shim.Object{"name": end.Application, "endpoint": end.Name}
		if len(blocks) != 2 { // an import
			url, _ := parseSideURL(live.Offers[end.Application])
			stored[i]["offer_url"], stored[i]["offering_controller"] = url.String(), op.run.offerHost("", url)
			continue
		}
		for name, value := range blocks[i].Entries() {
			// Create must store a planned "" as it is; the next Read completes it.
			if _, inferred := stored[i][name]; !inferred || op.Prior.Null() && value.Known() && !value.Null() {
				stored[i][name] = value
			}
		}
	}
	op.Set("application", stored)
}
