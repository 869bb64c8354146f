package juju

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_access_offer"] = resourceAccessOffer }

func resourceAccessOffer() *resource {
	users := func(may string) *schema.Schema {
		return textSet("The users who may "+may+".", optional, checkedBy(canon.UserName))
	}
	return &resource{
		Kind: "access to offer", Name: nameAt("offer_url"),
		Description: "Gives users access to an offer, each at exactly one level. " + grantRules +
			" `everyone@external` returns to the `read` that Juju gives it.",
		Schema: attributes{
			"offer_url": text("The offer's URL. Naming another offer replaces the resource.", required, parsedBy(canon.ParseOfferURL)),
			"admin":     users("manage the offer"),
			"consume":   users("integrate with the offer"),
			"read":      users("see the offer"),
		},
		Validate: func(op *operation) error { return validateGrantees(op.Config, client.OfferLevels...) },
		Plan:     planAccessOffer,
		Check: func(ctx context.Context, op *operation) error {
			if !op.State.At("offer_url").Known() {
				return nil
			}
			list, err := op.offerAccess(ctx)
			if err != nil {
				return err
			}
			return checkGrants(ctx, list, offerGrants(op.State))
		},
		Create: func(ctx context.Context, op *operation) error {
			return changeAccessOffer(ctx, op, offerGrants(op.State))
		},
		Read: readAccessOffer, Update: updateAccessOffer, Delete: deleteAccessOffer, Import: importAccessOffer,
	}
}

func offerGrants(object shim.Value) client.Grants {
	grants := client.Grants{}
	for _, level := range client.OfferLevels {
		for _, user := range object.At(level).Strings() {
			grants[user] = level
		}
	}
	return grants
}

func storeOfferGrants(op *operation, grants client.Grants) {
	for _, level := range client.OfferLevels {
		op.Set(level, grants.At(level))
	}
}

func (op *operation) offerAccess(ctx context.Context) (*client.AccessList, error) {
	url, err := canon.ParseOfferURL(op.text("offer_url"))
	if _, elsewhere := op.run.offering[url.Controller]; elsewhere {
		err = fmt.Errorf("the offer is on controller %q; manage access to it with a provider block for that controller", url.Controller)
	}
	if err != nil {
		return nil, at("offer_url", err)
	}
	return op.run.controller.OfferAccess(ctx, url)
}

func planAccessOffer(ctx context.Context, op *operation) error {
	op.planRegrant(offerGrants(op.Prior))
	stored, storedErr := canon.ParseOfferURL(op.Prior.At("offer_url").String())
	if storedErr == nil && op.run.notes.has(fact{what: offerReplaced, name: stored.String()}) {
		op.Replace("id") // the new offer has no grants
	}
	if op.Prior.Null() || !op.Changes("offer_url") {
		return nil
	}
	written, err := canon.ParseOfferURL(op.text("offer_url"))
	if err != nil || storedErr != nil { // not known yet
		op.Replace("offer_url")
		return nil
	}
	var caller string
	if (written.Owner == "") != (stored.Owner == "") && op.run.controller != nil {
		if caller, err = op.run.controller.User(ctx); err != nil {
			return err
		}
	}
	if written.WithOwner(caller).String() == stored.WithOwner(caller).String() {
		op.Keep("offer_url")
	} else {
		op.Replace("offer_url")
	}
	return nil
}

// changeAccessOffer stores the users that it reached, even if it fails on another.
func changeAccessOffer(ctx context.Context, op *operation, wanted client.Grants) error {
	list, err := op.offerAccess(ctx)
	if err != nil {
		return err
	}
	held, err := list.Change(ctx, offerGrants(op.Prior), wanted)
	storeOfferGrants(op, held)
	if op.Prior.Null() && (err == nil || len(held) > 0) {
		op.setID(op.text("offer_url"))
	}
	return err
}

func updateAccessOffer(op *operation) []step {
	planned := op.State
	return op.selfRecording(strings.Join(client.OfferLevels, " "), func(ctx context.Context) error {
		err := changeAccessOffer(ctx, op, offerGrants(planned))
		if err == nil {
			for _, level := range client.OfferLevels {
				op.SetExactly(level, planned.At(level)) // an emptied set is spelled as planned
			}
		}
		return err
	})
}

func readAccessOffer(ctx context.Context, op *operation) error {
	list, err := op.offerAccess(ctx)
	if err != nil {
		return err
	}
	view, err := list.Read(ctx)
	if err != nil {
		return err
	}
	held := offerGrants(op.State)
	maps.DeleteFunc(held, func(user, level string) bool { return view.Of(user) != level })
	if op.importing {
		held = view.Explicit()
	}
	storeOfferGrants(op, held)
	return nil
}

func deleteAccessOffer(ctx context.Context, op *operation) error {
	list, err := op.offerAccess(ctx)
	if err == nil {
		_, err = list.Change(ctx, offerGrants(op.State), nil)
	}
	return err
}

func importAccessOffer(_ context.Context, op *operation, id string) error {
	if _, err := canon.ParseOfferURL(id); err != nil {
		return malformedID(id, "OWNER/MODEL.OFFER")
	}
	op.setID(strings.TrimSpace(id))
	op.Set("offer_url", strings.TrimSpace(id))
	return nil
}
