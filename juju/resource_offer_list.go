package juju

import (
	"context"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listOffers() *lifecycle.List {
	return &lifecycle.List{
		Description:  "Lists the offers of one model, or of every model that the provider's user is an admin of.",
		AcrossModels: true,
		Filters: []lifecycle.Filter{{Name: "offer_url", Description: "Lists only the offer with this URL.", Check: func(url string) error {
			_, err := canon.ParseOfferURL(url)
			return err
		}}},
		Find: findOffers,
	}
}

func findOffers(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	wanted, _ := parseSideURL(op.Config.At("offer_url").AsString()) // validated
	models, err := op.ListedModels(ctx)
	if err != nil {
		return nil, err
	}
	for _, model := range models {
		if wanted.Name != "" && !model.GoesBy(strings.TrimPrefix(wanted.Owner+"/"+wanted.Model, "/")) {
			continue
		}
		offers, err := model.Offers(ctx)
		// A model that the list does not name may be somebody else's, or may be going. Juju stops finding a model by
		// its name a moment before it is gone.
		unlisted := client.IsDenied(err) || client.IsNotFound(err) || transport.Is(err, transport.NotFound, transport.ModelGone)
		if named := op.Model != nil || wanted.Name != ""; !named && unlisted {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, offer := range offers {
			if url := model.OfferURL(offer.Name); wanted.Name == "" || wanted.Name == offer.Name {
				found = append(found, shim.ListResult{DisplayName: url, ID: url})
			}
		}
	}
	return found, nil
}
