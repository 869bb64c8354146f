package juju

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceAccessOffer() shim.Resource {
	users := func(may string) *schema.Schema {
		return &schema.Schema{
			Type:        schema.TypeSet,
			Optional:    true,
			Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.UserName)},
			Description: "The users who may " + may + ".",
		}
	}
	r := &lifecycle.Resource{
		Kind: "access to offer", Name: lifecycle.NameFrom("offer_url"),
		InPlace: lifecycle.InPlace{Attributes: []string{"offer_url"}},
	}
	return r.Define(&schema.Resource{
		Description: "Gives users access to an offer, each at exactly one level. " + lifecycle.GrantRules +
			" If you remove `everyone@external` from this resource, it goes back to the `read` access that Juju gives it by default.",

		CreateWithoutTimeout: r.Create(resourceAccessOfferCreate),
		ReadWithoutTimeout:   r.Read(resourceAccessOfferRead),
		UpdateWithoutTimeout: r.Update(resourceAccessOfferUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceAccessOfferDelete),
		Importer:             r.Importer(resourceAccessOfferImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateAccessOffer),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planAccessOffer, planGrantsAfterLateURL},
			Check: checkAccessOffer,
		}),

		Schema: map[string]*schema.Schema{
			"offer_url": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.ParseOfferURL),
				Description:      "The offer's URL, such as `admin/prod.db`. Naming another offer replaces the resource.",
			},
			"admin":   users("manage the offer"),
			"consume": users("integrate with the offer"),
			"read":    users("see the offer"),
		},
	})
}

// resourceAccessOfferCreate runs the update steps. They set the ID as soon as one user has access, so that a Create that fails
// halfway stays in the state.
func resourceAccessOfferCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.RunSteps(ctx, resourceAccessOfferUpdate())
}

func resourceAccessOfferRead(ctx context.Context, op *lifecycle.Operation) error {
	list, err := offerAccess(ctx, op)
	if err != nil {
		return err
	}
	view, err := list.ReadAssuming(ctx, offerGrants(op.NewState))
	if err != nil {
		return err
	}
	held := offerGrants(op.NewState)
	maps.DeleteFunc(held, func(user, level string) bool { return !view.Holds(user, level) })
	if op.Importing {
		held = view.Explicit()
	}
	storeOfferGrants(op, held)
	return nil
}

func resourceAccessOfferUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.StateOnly("offer_url"), lifecycle.UpdateStep(changeOfferGrants, "id", "admin", "consume", "read"),
	}
}

func resourceAccessOfferDelete(ctx context.Context, op *lifecycle.Operation) error {
	list, err := offerAccess(ctx, op)
	if err == nil {
		_, err = list.Change(ctx, offerGrants(op.NewState), nil)
	}
	return err
}

func resourceAccessOfferImport(_ context.Context, op *lifecycle.Operation, id string) error {
	if _, err := canon.ParseOfferURL(id); err != nil {
		return lifecycle.MalformedIDError(id, "OWNER/MODEL.OFFER")
	}
	op.SetID(strings.TrimSpace(id))
	op.Set("offer_url", strings.TrimSpace(id))
	return nil
}

func validateAccessOffer(op *lifecycle.Operation) error {
	return lifecycle.ValidateGrantees(op.Config, client.OfferLevels...)
}

func checkAccessOffer(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At("offer_url").IsWhollyKnown() {
		return nil
	}
	list, err := offerAccess(ctx, op)
	if err != nil {
		return err
	}
	return lifecycle.CheckGrants(ctx, list, offerGrants(op.NewState))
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

func storeOfferGrants(op *lifecycle.Operation, grants client.Grants) {
	for _, level := range client.OfferLevels {
		op.Set(level, grants.At(level))
	}
}

func offerAccess(ctx context.Context, op *lifecycle.Operation) (*client.AccessList, error) {
	url, err := canon.ParseOfferURL(op.GetString("offer_url"))
	if _, elsewhere := op.Meta.OfferingControllers[url.Controller]; elsewhere {
		err = fmt.Errorf("the offer is on controller %q; manage access to it with a provider block for that controller",
			url.Controller)
	}
	if err != nil {
		return nil, lifecycle.AttributeError("offer_url", err)
	}
	return op.Meta.Controller.OfferAccess(ctx, url)
}

func planAccessOffer(ctx context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() && op.HasChange(client.OfferLevels...) {
		// PlanRegrant may mark the ID unknown when Terraform plans again during apply, which is allowed only if it is unknown now.
		op.Set("id", shim.Unknown)
	}
	op.PlanRegrant(offerGrants(op.PriorState))
	stored, storedErr := canon.ParseOfferURL(op.PriorState.At("offer_url").AsString())
	if storedErr == nil && op.Meta.Planned.ReplacedOffers.Has(stored.String()) {
		op.ForceNew("id") // the new offer has no grants
	}
	if op.PriorState.IsNull() || !op.HasChange("offer_url") || !op.Config.At("offer_url").IsWhollyKnown() {
		return nil
	}
	written, err := canon.ParseOfferURL(op.GetString("offer_url"))
	if err != nil || storedErr != nil {
		op.ForceNew("offer_url")
		return nil
	}
	var caller string
	if (written.Owner == "") != (stored.Owner == "") && op.Meta.Controller != nil {
		if caller, err = op.Meta.Controller.User(ctx); err != nil {
			return err
		}
	}
	if written.WithOwner(caller).String() == stored.WithOwner(caller).String() {
		op.UsePrior("offer_url")
	} else {
		op.ForceNew("offer_url")
	}
	return nil
}

// planGrantsAfterLateURL handles an offer_url that was unknown at plan and turns out to equal the stored one, although the
// offer itself is new, as when the juju_offer has a new resource address. The new offer has no grants, so an unknown ID makes
// Update grant them again. No other update may do this: an ID that was known at plan must stay known.
func planGrantsAfterLateURL(_ context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() && op.Meta.Planned.CreatedOffers.Has(op.PriorState.At("id").AsString()) {
		op.Set("id", shim.Unknown)
	}
	return nil
}

func changeOfferGrants(ctx context.Context, op *lifecycle.Operation) error {
	list, err := offerAccess(ctx, op)
	if err != nil {
		return err
	}
	held, err := list.Change(ctx, offerGrants(op.PriorState), offerGrants(op.NewState))
	op.SetIfUnknown("id", op.GetString("offer_url"))
	if len(held) > 0 {
		op.SetPartial("id", op.GetString("id"))
	}
	for _, level := range client.OfferLevels {
		op.SetPartial(level, held.At(level))
	}
	return err
}
