package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_integration"] = resourceIntegration }

const integrationIDForm = "MODEL:PROVIDER:ENDPOINT:REQUIRER:ENDPOINT"

func resourceIntegration() *resource {
	return &resource{
		Kind: "integration", Name: integrationName, InModel: true, Unique: true, Version: 1,
		Description: "An integration (a relation) between two applications, or between an application and an offer from another model.",
		Schema: attributes{
			"application": blockSet("The two sides, in either order. Naming another application, offer or endpoint replaces the integration.", attributes{
				"name":      text("The application's name. With `offer_url`, the offer's name in this model.", optional, computed),
				"endpoint":  text("The endpoint. It may be left out if only one fits.", optional, computed),
				"offer_url": text("The URL of an offer, which the provider consumes if the model has not yet.", optional, parsedBy(parseSideURL)),
				"offering_controller": text("The entry in the provider's `offering_controllers` that has the offer. "+
					"The default is the provider's own controller.", optional),
			}, exactly(2)),
			"via": text("The networks, separated by commas, from which the offer's side sees this side's traffic. A change replaces the integration.",
				optional, canonical(cidrList, func(written, stored string) bool { return sameForm(cidrList, written, stored) })),
		},
		Validate: validateIntegration, Plan: planIntegration, Check: checkIntegration,
		Applications: func(object shim.Value) (names []string) {
			for _, s := range sidesOf(object) {
				if s.OfferURL == "" {
					names = append(names, s.Name)
				}
			}
			return names
		},
		Create: createIntegration, Read: readIntegration,
		Delete: func(ctx context.Context, op *operation) error {
			relation, err := relationOf(op.text("id"))
			if err != nil {
				return err
			}
			return op.model.Unrelate(ctx, relation)
		},
		Import: func(ctx context.Context, op *operation, id string) error {
			op.setID(id)
			_, err := op.importInModel(ctx, id, integrationIDForm)
			return err
		},
	}
}

func cidrList(written string) (string, error) {
	networks, err := canon.CIDRs(written)
	return strings.Join(networks, ","), err
}

func sameForm(form func(string) (string, error), a, b string) bool {
	x, errA := form(a)
	y, errB := form(b)
	return errA == nil && errB == nil && x == y
}

func relationOf(id string) (client.Relation, error) {
	parts, err := splitID(id, integrationIDForm)
	if err != nil {
		return client.Relation{}, err
	}
	end := func(application, name string) client.Endpoint {
		return client.Endpoint{Application: application, Name: strings.TrimPrefix(name, client.AnyEndpoint)}
	}
	return client.Relation{Provider: end(parts[1], parts[2]), Requirer: end(parts[3], parts[4])}, nil
}

func integrationName(object shim.Value) string {
	var names []string
	for _, s := range sidesOf(object) {
		if s.String() == "" {
			return ""
		}
		names = append(names, s.String())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func validateIntegration(op *operation) error {
	if !op.Config.At("application").Known() {
		return nil
	}
	offers := 0
	for _, s := range sidesOf(op.Config) {
		var err error
		switch {
		case s.Name == "" && s.OfferURL == "":
			err = errors.New("each side needs a name or an offer_url")
		case s.OfferURL == "" && s.Controller != "":
			err = errors.New("offering_controller goes with an offer_url")
		case strings.ContainsAny(s.Endpoint, ": "):
			err = fmt.Errorf("%q is not an endpoint's name", s.Endpoint)
		case s.Name != "":
			err = canon.ApplicationName(s.Name)
		}
		if err != nil {
			return at("application", err)
		}
		if s.OfferURL != "" {
			offers++
		}
	}
	if offers > 1 {
		return at("application", errors.New("one side must be an application of this model; both have an offer_url"))
	}
	return nil
}

func planIntegration(ctx context.Context, op *operation) error {
	op.planUnreadable("via")
	if !op.Prior.Null() {
		switch known := op.Config.At("application").Known(); {
		case !known && !sidesAreLate(op), !sidesMatch(ctx, op), usesReplacedOffer(op):
			op.Replace("application")
		case known:
			op.Keep("application")
			return nil
		default: // they will be spelled as the stored ones are
			open := shim.Object{"name": shim.Unknown, "endpoint": shim.Unknown, "offer_url": shim.Unknown, "offering_controller": shim.Unknown}
			op.SetExactly("application", []shim.Object{open, open})
			return nil
		}
	}
	if !op.Config.At("application").Raw().IsKnown() {
		return nil
	}
	var planned []shim.Object
	for _, block := range op.Config.At("application").List() {
		object := shim.Object{}
		for name, value := range block.Entries() {
			if object[name] = value; value.Null() && (name == "name" || name == "endpoint") {
				object[name] = shim.Unknown
			}
		}
		planned = append(planned, object)
	}
	op.SetExactly("application", planned)
	return nil
}

// sidesAreLate reports whether what is unknown about the sides is merely late, as a data source with
// depends_on is: no application or offer is being made. Should it differ after all, Terraform stops before any change.
func sidesAreLate(op *operation) bool {
	return !slices.ContainsFunc(op.Config.At("application").List(), func(block shim.Value) bool {
		late := func(name string) bool { return !block.At(name).Known() }
		// Another controller's offers are planned by another provider block.
		mayBeNewOffer := op.run.notes.has(fact{what: offerCreated}) || len(op.run.offering) > 0
		return late("endpoint") || late("offering_controller") ||
			late("name") && op.run.notes.has(fact{what: applicationCreated}) || late("offer_url") && mayBeNewOffer
	})
}

// usesReplacedOffer matters for a URL that is plain text: one that refers to the juju_offer is unknown anyway.
func usesReplacedOffer(op *operation) bool {
	return slices.ContainsFunc(sidesOf(op.Prior), func(s side) bool {
		url, err := parseSideURL(s.OfferURL)
		return s.OfferURL != "" && s.Controller == "" && err == nil && op.run.notes.has(fact{what: offerReplaced, name: url.String()})
	})
}

func checkIntegration(ctx context.Context, op *operation) error {
	for _, s := range sidesOf(op.Config) {
		var err error
		if s.OfferURL != "" {
			_, err = op.run.offeringController(s.Controller)
		} else if s.Name != "" && s.Endpoint != "" {
			err = checkPlannedEndpoints(ctx, op, s.Name, s.Endpoint)
		}
		if err != nil {
			return at("application", err)
		}
	}
	return nil
}

func createIntegration(ctx context.Context, op *operation) error {
	sides, via := sidesOf(op.State), canon.List(op.text("via"))
	if len(sides) != 2 {
		return at("application", errors.New("the two sides are the same"))
	}
	local, other := sides[0], sides[1]
	if local.OfferURL != "" {
		local, other = other, local
	}
	var relation client.Relation
	var err error
	if other.OfferURL == "" {
		relation, err = op.model.Relate(ctx, local.endpoint(), other.endpoint(), via)
	} else {
		var offer client.OfferRef
		if offer, err = other.offer(op.run); err == nil {
			relation, err = op.model.RelateToOffer(ctx, local.endpoint(), offer, via)
		}
	}
	if err == nil || client.IsUnconfirmed(err) {
		op.setID(op.model.UUID, relation.ID())
		storeSides(op, client.Integration{Relation: relation})
	}
	return err
}

func readIntegration(ctx context.Context, op *operation) error {
	relation, err := relationOf(op.text("id"))
	if err != nil {
		return err
	}
	live, err := op.model.Integration(ctx, relation)
	if err != nil {
		return err
	}
	op.setID(op.model.UUID, live.ID())
	storeSides(op, live)
	return op.noteLife(op.Memory.Removing) // Juju does not say whether a relation is dying
}
