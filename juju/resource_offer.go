package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceOffer() shim.Resource {
	r := &lifecycle.Resource{
		Kind:         "offer",
		Name:         lifecycle.NameFrom("name", "application_name"),
		InModel:      true,
		UniqueName:   true,
		Applications: applicationNamedBy("application_name"),
		Target:       offerTarget,

		Identity: "id", List: listOffers(), NotGenerated: []string{"endpoint"},
	}
	return r.Define(&schema.Resource{
		Description: "An offer: some of an application's endpoints, made available to other models.",

		CreateWithoutTimeout: r.Create(resourceOfferCreate),
		ReadWithoutTimeout:   r.Read(resourceOfferRead),
		UpdateWithoutTimeout: r.Update(resourceOfferUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceOfferDelete),
		Importer:             r.Importer(resourceOfferImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateOffer),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planOffer, planOfferEndpoints},
			OnReplace: recordReplacedOffer,
			Check:     checkOffer,
		}),

		SchemaVersion:  2,
		StateUpgraders: r.StateUpgraders(2, upgradeOffer),

		Schema: map[string]*schema.Schema{
			"application_name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The name of the application to offer. A change replaces the resource.",
			},
			"name": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The offer's name. The default is the application's name. A change replaces the resource.",
			},
			"endpoints": {
				Type:     schema.TypeSet,
				Optional: true,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The endpoints to offer. A change is made in place, except on Juju 4 and through JAAS, where " +
					"the offer is destroyed and created again.",
			},
			"endpoint": {
				Type:        schema.TypeString,
				Optional:    true,
				Computed:    true,
				Description: "An older alternative to `endpoints`, for an offer with one endpoint.",
			},
			"allow_force_destroy": {
				Type:     schema.TypeBool,
				Optional: true,
				Description: "If true, the offer can be destroyed while other models still consume it, which breaks their " +
					"integrations. Apply this setting first, and destroy the offer in a later run.",
			},
			"url": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The offer's URL, such as `admin/prod.db`.",
			},
		},
	})
}

func resourceOfferCreate(ctx context.Context, op *lifecycle.Operation) error {
	offer := offerOf(op.NewState)
	err := op.Model.CreateOffer(ctx, offer)
	if err == nil || client.IsUnconfirmed(err) {
		op.SetID(op.Model.OfferURL(offer.Name))
		op.Set("url", op.Model.OfferURL(offer.Name))
		op.Meta.Planned.CreatedOffers.Add(op.Model.OfferURL(offer.Name))
	}
	return err
}

func resourceOfferRead(ctx context.Context, op *lifecycle.Operation) error {
	offer, err := op.Model.Offer(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetID(op.Model.OfferURL(offer.Name))
	op.Set("url", op.Model.OfferURL(offer.Name))
	op.Set("application_name", offer.Application)
	op.Set("endpoints", offer.Endpoints)
	op.Set("endpoint", soleEndpoint(offer.Endpoints))
	return nil
}

func resourceOfferUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.StateOnly("allow_force_destroy"), lifecycle.UpdateStep(updateOfferEndpoints, "endpoints", "endpoint"),
	}
}

func resourceOfferDelete(ctx context.Context, op *lifecycle.Operation) error {
	how := op.Removal()
	how.Force = op.NewState.At("allow_force_destroy").AsBool()
	err := op.Model.RemoveOffer(ctx, op.GetString("name"), how)
	if _, consumed := errors.AsType[*client.ConsumedError](err); consumed || client.IsUnanswered(err) && !how.Force {
		return fmt.Errorf("%w. If other models still use it, remove their integrations, "+
			"or apply `allow_force_destroy = true` first", err)
	}
	return err
}

func offerTarget(stored shim.Value) client.Target {
	return client.Target{Offer: stored.At("name").AsString()}
}

func resourceOfferImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	url, err := canon.ParseOfferURL(id)
	if err != nil {
		return lifecycle.MalformedIDError(id, "OWNER/MODEL.OFFER")
	}
	op.Set("name", url.Name)
	if url.Owner == "" {
		return op.UseModel(ctx, url.Model)
	}
	return op.UseModel(ctx, url.Owner+"/"+url.Model)
}

func updateOfferEndpoints(ctx context.Context, op *lifecycle.Operation) error {
	return op.Model.PutOffer(ctx, offerOf(op.NewState))
}

func recordReplacedOffer(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedOffers.Add(stored.At("id").AsString())
}

func upgradeOffer(stored lifecycle.RawState) {
	if endpoint := stored.GetString("endpoint"); endpoint != "" && stored["endpoints"] == nil {
		stored["endpoints"] = []any{endpoint}
	}
}

func validateOffer(op *lifecycle.Operation) error {
	one, many := op.Config.At("endpoint"), op.Config.At("endpoints")
	switch {
	case one.IsEmpty() && many.IsEmpty():
		return lifecycle.AttributeError("endpoints", errors.New("an offer needs at least one endpoint"))
	case one.AsString() != "" && many.IsWhollyKnown() && !many.IsEmpty() && !slices.Equal(many.Strings(), []string{one.AsString()}):
		return lifecycle.AttributeError("endpoint", errors.New("endpoint and endpoints disagree; set only one of the two"))
	}
	return nil
}

func offerOf(object shim.Value) client.Offer {
	return client.Offer{
		Name: object.At("name").AsString(), Application: object.At("application_name").AsString(),
		Endpoints: object.At("endpoints").Strings(),
	}
}

// soleEndpoint is the value of `endpoint`, which is unset for an offer of several.
func soleEndpoint(endpoints []string) string {
	if len(endpoints) != 1 {
		return ""
	}
	return endpoints[0]
}

func planOffer(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() && op.Config.At("name").IsNull() {
		op.Set("name", op.Config.At("application_name"))
	}
	switch one, many := op.Config.At("endpoint"), op.Config.At("endpoints"); {
	case !one.IsWhollyKnown() || !many.IsWhollyKnown():
		op.Set("endpoint", shim.Unknown)
		op.Set("endpoints", shim.Unknown)
		return nil
	case many.IsEmpty():
		op.Set("endpoints", []string{one.AsString()})
	}
	if op.PriorState.IsNull() || op.HasChange("endpoints") {
		op.Set("endpoint", soleEndpoint(op.NewState.At("endpoints").Strings()))
	} else {
		op.UsePrior("endpoints", "endpoint")
	}
	return nil
}

// planOfferEndpoints replaces an offer whose endpoints the controller cannot change.
func planOfferEndpoints(ctx context.Context, op *lifecycle.Operation) error {
	changes := !op.PriorState.IsNull() && op.NewState.At("endpoints").IsWhollyKnown() && op.HasChange("endpoints")
	if !changes || op.Meta.Controller == nil {
		return nil
	}
	can, err := op.Meta.Controller.Can(ctx, transport.ChangeOfferEndpoints)
	if err == nil && !can {
		op.ForceNew("endpoints")
	}
	return err
}

func checkOffer(ctx context.Context, op *lifecycle.Operation) error {
	offer := offerOf(op.NewState)
	if err := checkPlannedEndpoints(ctx, op, offer.Application, offer.Endpoints...); err != nil {
		if op.Config.At("endpoints").IsEmpty() {
			return lifecycle.AttributeError("endpoint", err)
		}
		return lifecycle.AttributeError("endpoints", err)
	}
	if !op.PriorState.IsNull() || offer.Name == "" {
		return nil
	}
	taken, err := op.Model.OfferNameTaken(ctx, offer.Name)
	if taken {
		op.WarnAlreadyExists(op.Model.OfferURL(offer.Name))
	}
	return err
}
