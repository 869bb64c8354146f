package juju

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// side is one application block of an integration. What is unset or unknown is "".
type side struct{ Name, Endpoint, OfferURL, Controller string }

func sideOf(block shim.Value) side {
	return side{
		Name: block.At("name").AsString(), Endpoint: block.At("endpoint").AsString(),
		OfferURL: block.At("offer_url").AsString(), Controller: block.At("offering_controller").AsString(),
	}
}

func sidesOf(object shim.Value) (sides []side) {
	for _, block := range object.At("application").List() {
		sides = append(sides, sideOf(block))
	}
	return sides
}

// namedSidesOf is sidesOf for a stored integration. It takes an offer's local name from the ID, since the block may have none.
func namedSidesOf(stored shim.Value) []side {
	sides := sidesOf(stored)
	relation, err := relationOf(stored.At("id").AsString())
	for i, s := range sides {
		if err == nil && len(sides) == 2 && s.Name == "" {
			if sides[i].Name = relation.Provider.Application; sides[i].Name == sides[1-i].Name {
				sides[i].Name = relation.Requirer.Application
			}
		}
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

func (s side) offer(meta *lifecycle.ProviderMeta) (client.OfferRef, error) {
	url, err := parseSideURL(s.OfferURL)
	if err != nil {
		return client.OfferRef{}, lifecycle.AttributeError("application", err)
	}
	host := meta.OfferHost(s.Controller, url)
	controller, err := meta.OfferingController(host)
	return client.OfferRef{
		URL: url, Host: controller, HostName: host, Alias: s.Name, Endpoint: s.Endpoint,
	}, lifecycle.AttributeError("application", err)
}

// covers reports whether a side in the configuration refers to a side in the state. user returns the owner to assume for an
// offer URL that names none.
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
func sameHost(op *lifecycle.Operation, written, stored side) bool {
	wanted, _ := parseSideURL(written.OfferURL)
	had, _ := parseSideURL(stored.OfferURL)
	host := op.Meta.OfferHost(stored.Controller, had)
	// Whoever consumed an imported offer may have had another name for its controller.
	hostUnknown := op.Imported() && host == ""
	return written.OfferURL == "" || hostUnknown || op.Meta.OfferHost(written.Controller, wanted) == host
}

// sidesMatch reports whether the written sides mean the stored ones, as far as they are known.
func sidesMatch(ctx context.Context, op *lifecycle.Operation) bool {
	written, stored := sidesOf(op.Config), namedSidesOf(op.PriorState)
	if len(written) != 2 || len(stored) != 2 {
		return false
	}
	user := func() string {
		if op.Meta.Controller == nil {
			return ""
		}
		name, _ := op.Meta.Controller.User(ctx) // the refresh has already reported any error
		return name
	}
	means := func(w, s int) bool {
		lateHost := !op.Config.At("application").List()[w].At("offering_controller").IsWhollyKnown()
		return written[w].covers(stored[s], user) && (lateHost || sameHost(op, written[w], stored[s]))
	}
	return means(0, 0) && means(1, 1) || means(0, 1) && means(1, 0)
}

// storeSides completes each block with what Juju inferred, and keeps what was written.
// An offer's side gets no name, because outputs that were written for upstream tell the sides apart by that.
func storeSides(op *lifecycle.Operation, live client.Integration) {
	ends := []client.Endpoint{live.Provider, live.Requirer}
	blocks := op.NewState.At("application").List()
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
			stored[i]["offer_url"], stored[i]["offering_controller"] = url.String(), op.Meta.OfferHost("", url)
			if live.Offers[end.Application] != "" {
				delete(stored[i], "name")
			}
			continue
		}
		for name, value := range blocks[i].Entries() {
			// Create must store a planned "" as it is; the next Read completes it.
			inferred := name == "endpoint" || name == "name" && sideOf(blocks[i]).OfferURL == ""
			if planned := op.PriorState.IsNull() && value.IsSet(); planned || !inferred {
				stored[i][name] = value
			}
		}
	}
	op.Set("application", stored)
}

func integrationTarget(stored shim.Value) client.Target {
	relation, _ := relationOf(stored.At("id").AsString()) // Read and Delete report a malformed ID
	return client.Target{Relation: &relation}
}
