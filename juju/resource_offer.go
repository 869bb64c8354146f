package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_offer"] = resourceOffer }

func resourceOffer() *resource {
	return &resource{
		Kind: "offer", Name: nameAt("name", "application_name"), InModel: true, Unique: true, Version: 2,
		Description: "An offer: some of an application's endpoints, made available to other models.",
		Schema: attributes{
			"application_name": text("The application.", required, replaces, checkedBy(canon.ApplicationName)),
			"name":             text("The offer's name. The default is the application's.", optional, computed, replaces, checkedBy(canon.ApplicationName)),
			"endpoints":        textSet("The endpoints that are offered. They change in place.", optional, computed),
			"endpoint":         text("The older way to write `endpoints`, for one endpoint.", optional, computed),
			"allow_force_destroy": boolean("Lets the offer be removed while other models still use it, which breaks their integrations. "+
				"Apply this before the removal.", optional),
			"url": text("The offer's URL.", computed),
		},
		Upgrade: func(stored storedObject) {
			if endpoint := stored.text("endpoint"); endpoint != "" && stored["endpoints"] == nil {
				stored["endpoints"] = []any{endpoint}
			}
		},
		Validate: validateOffer, Plan: planOffer, Check: checkOffer,
		Applications: func(object shim.Value) []string { return []string{object.At("application_name").String()} },
		Replaced: func(_ context.Context, op *operation, stored shim.Value) {
			op.run.notes.add(fact{what: offerReplaced, name: stored.At("id").String()})
		},
		Create: createOffer, Read: readOffer, Delete: deleteOffer, Import: importOffer,
		Update: func(op *operation) []step {
			return []step{on("endpoints endpoint", func(ctx context.Context) error { return op.model.PutOffer(ctx, offerOf(op.State)) })}
		},
	}
}

func validateOffer(op *operation) error {
	one, many := op.Config.At("endpoint"), op.Config.At("endpoints")
	switch {
	case one.Blank() && many.Blank():
		return at("endpoints", errors.New("an offer needs at least one endpoint"))
	case one.String() != "" && many.Known() && !many.Blank() && !slices.Equal(many.Strings(), []string{one.String()}):
		return at("endpoint", errors.New("endpoint and endpoints disagree; set only one of the two"))
	}
	return nil
}

func offerOf(object shim.Value) client.Offer {
	return client.Offer{Name: object.At("name").String(), Application: object.At("application_name").String(), Endpoints: object.At("endpoints").Strings()}
}

// soleEndpoint is the value of `endpoint`, which is unset for an offer of several.
func soleEndpoint(endpoints []string) string {
	if len(endpoints) != 1 {
		return ""
	}
	return endpoints[0]
}

func planOffer(_ context.Context, op *operation) error {
	if op.Prior.Null() {
		op.run.notes.add(fact{what: offerCreated})
		if op.Config.At("name").Null() {
			op.Set("name", op.Config.At("application_name"))
		}
	}
	switch one, many := op.Config.At("endpoint"), op.Config.At("endpoints"); {
	case !one.Known() || !many.Known():
		op.Set("endpoint", shim.Unknown)
		op.Set("endpoints", shim.Unknown)
		return nil
	case many.Blank():
		op.Set("endpoints", []string{one.String()})
	}
	if op.Prior.Null() || op.Changes("endpoints") {
		op.Set("endpoint", soleEndpoint(op.State.At("endpoints").Strings()))
	} else {
		op.Keep("endpoints", "endpoint")
	}
	return nil
}

func checkOffer(ctx context.Context, op *operation) error {
	offer := offerOf(op.State)
	if err := checkPlannedEndpoints(ctx, op, offer.Application, offer.Endpoints...); err != nil {
		if op.Config.At("endpoints").Blank() {
			return at("endpoint", err)
		}
		return at("endpoints", err)
	}
	if !op.Prior.Null() || offer.Name == "" {
		return nil
	}
	taken, err := op.model.OfferNameTaken(ctx, offer.Name)
	if taken {
		op.warnTaken(op.model.OfferURL(offer.Name))
	}
	return err
}

func createOffer(ctx context.Context, op *operation) error {
	offer := offerOf(op.State)
	err := op.model.CreateOffer(ctx, offer)
	if err == nil || client.IsUnconfirmed(err) {
		op.setID(op.model.OfferURL(offer.Name))
		op.Set("url", op.model.OfferURL(offer.Name))
	}
	return err
}

func readOffer(ctx context.Context, op *operation) error {
	offer, err := op.model.Offer(ctx, op.text("name"))
	if err != nil {
		return err
	}
	op.setID(op.model.OfferURL(offer.Name))
	op.Set("url", op.model.OfferURL(offer.Name))
	op.Set("application_name", offer.Application)
	op.Set("endpoints", offer.Endpoints)
	op.Set("endpoint", soleEndpoint(offer.Endpoints))
	return nil
}

func deleteOffer(ctx context.Context, op *operation) error {
	force := op.State.At("allow_force_destroy").Bool()
	err := op.model.RemoveOffer(ctx, op.text("name"), force)
	if client.IsUnanswered(err) && !force {
		return fmt.Errorf("%w. If other models still use it, remove their integrations, or apply `allow_force_destroy = true` and destroy again", err)
	}
	return err
}

func importOffer(ctx context.Context, op *operation, id string) error {
	url, err := canon.ParseOfferURL(id)
	if err != nil {
		return malformedID(id, "OWNER/MODEL.OFFER")
	}
	op.Set("name", url.Name)
	if url.Owner == "" {
		return op.enterModel(ctx, url.Model)
	}
	return op.enterModel(ctx, url.Owner+"/"+url.Model)
}
