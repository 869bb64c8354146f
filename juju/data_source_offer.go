package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
)

func init() { dataSources["juju_offer"] = dataSourceOffer }

func dataSourceOffer() *dataSource {
	return &dataSource{
		Kind: "offer", Name: nameAt("url"),
		Description: "An offer that exists, and that the user may see.",
		Schema: attributes{
			"url":                 text("The offer's URL.", required, parsedBy(canon.ParseOfferURL)),
			"offering_controller": text("The entry in the provider's `offering_controllers` that has the offer.", optional),
			"name":                text("The offer's name.", computed),
			"application_name":    text("The offered application. Juju shows it only to the offer's administrators.", computed),
			"endpoints":           textSet("The offered endpoints.", computed),
			"endpoint":            text("The offered endpoint, if there is only one.", computed),
			"model":               text("The name of the offering model.", computed),
		},
		Read: readOfferData,
	}
}

func readOfferData(ctx context.Context, op *operation) error {
	url, err := canon.ParseOfferURL(op.text("url"))
	if err != nil {
		return at("url", err)
	}
	host, err := op.run.offeringController(op.run.offerHost(op.text("offering_controller"), url))
	if err != nil {
		return at("offering_controller", err)
	}
	offer, err := host.FindOffer(ctx, url)
	if err != nil {
		return at("url", err)
	}
	op.setID(offer.URL)
	op.Set("name", offer.Name)
	op.Set("application_name", offer.Application)
	op.Set("endpoints", offer.Endpoints)
	op.Set("endpoint", soleEndpoint(offer.Endpoints))
	op.Set("model", url.Model)
	return nil
}
