package juju

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const integrationIDForm = "MODEL:PROVIDER:ENDPOINT:REQUIRER:ENDPOINT"

func resourceIntegration() shim.Resource {
	r := &lifecycle.Resource{
		Kind:         "integration",
		Name:         integrationName,
		InModel:      true,
		UniqueName:   true,
		Applications: integrationApplications,
		Target:       integrationTarget,
		InPlace:      lifecycle.InPlace{Attributes: []string{"application", "via"}},

		Identity: "id", List: listIntegrations(),
	}
	return r.Define(&schema.Resource{
		Description: "An integration (a relation) between two applications, or between an application and an offer from " +
			"another model.",

		CreateWithoutTimeout: r.Create(resourceIntegrationCreate),
		ReadWithoutTimeout:   r.Read(resourceIntegrationRead),
		UpdateWithoutTimeout: r.Update(resourceIntegrationUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceIntegrationDelete),
		Importer:             r.Importer(resourceIntegrationImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateIntegration),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planIntegration, checkIntegrationSurvives},
			Check: checkIntegration,
		}),

		SchemaVersion:  1,
		StateUpgraders: r.StateUpgraders(1, nil),

		Schema: map[string]*schema.Schema{
			"application": {
				Type:     schema.TypeSet,
				Required: true,
				MinItems: 2,
				MaxItems: 2,
				Description: "The two sides of the integration, as two blocks in either order. Naming another application, " +
					"offer or endpoint replaces the integration.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"name": {
						Type:     schema.TypeString,
						Optional: true,
						Computed: true,
						Description: "The application's name. Together with `offer_url`, it is an optional alias for the " +
							"offer in this model, as in `juju consume`.",
					},
					"endpoint": {
						Type:        schema.TypeString,
						Optional:    true,
						Computed:    true,
						Description: "The endpoint's name. It is optional if there is only one way to integrate the two sides.",
					},
					"offer_url": {
						Type:             schema.TypeString,
						Optional:         true,
						ValidateDiagFunc: lifecycle.ValidateParses(parseSideURL),
						Description: "The URL of an offer to integrate with, such as `admin/prod.db`. The provider consumes " +
							"the offer if the model has not consumed it yet.",
					},
					"offering_controller": {
						Type:     schema.TypeString,
						Optional: true,
						Description: "If the offer is on another controller, that controller's name in the provider's " +
							"`offering_controllers`. The default is the provider's own controller.",
					},
				}},
			},
			"via": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.CIDRList),
				StateFunc:        lifecycle.CanonicalForm(canon.CIDRList),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.CIDRsEqual),
				Description: "For a cross-model integration, the CIDRs that this model's traffic comes from as the offering " +
					"side sees it (for example, after NAT), separated by commas. A change replaces the integration.",
			},
		},
	})
}

func resourceIntegrationCreate(ctx context.Context, op *lifecycle.Operation) error {
	sides, via := sidesOf(op.NewState), canon.List(op.GetString("via"))
	if len(sides) != 2 {
		return lifecycle.AttributeError("application", errors.New("the two application blocks are the same; they must name "+
			"the two different sides of the integration"))
	}
	local, other := sides[0], sides[1]
	if local.OfferURL != "" {
		local, other = other, local
	}
	var relation client.Relation
	var err error
	if other.OfferURL == "" {
		relation, err = op.Model.Relate(ctx, local.endpoint(), other.endpoint(), via)
	} else {
		var offer client.OfferRef
		if offer, err = other.offer(op.Meta); err == nil {
			relation, err = op.Model.RelateToOffer(ctx, local.endpoint(), offer, via)
		}
	}
	if err == nil || client.IsUnconfirmed(err) {
		op.SetID(op.Model.UUID, relation.ID())
		storeSides(op, client.Integration{Relation: relation})
	}
	if client.IsInUse(err) { // an endpoint has reached its limit
		return lifecycle.Blocked(err)
	}
	return err
}

func resourceIntegrationRead(ctx context.Context, op *lifecycle.Operation) error {
	relation, err := relationOf(op.GetString("id"))
	if err != nil {
		return err
	}
	live, err := op.Model.Integration(ctx, relation)
	if err != nil {
		return err
	}
	op.SetID(op.Model.UUID, live.ID())
	storeSides(op, live)
	return op.HandleDying(op.Removing()) // Juju does not say whether a relation is dying
}

func resourceIntegrationUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.StateOnly("application", "via")}
}

func resourceIntegrationDelete(ctx context.Context, op *lifecycle.Operation) error {
	relation, err := relationOf(op.GetString("id"))
	if err != nil {
		return err
	}
	return op.Model.Unrelate(ctx, relation, op.Removal())
}

func integrationApplications(object shim.Value) (names []string) {
	for _, s := range sidesOf(object) {
		if s.OfferURL == "" {
			names = append(names, s.Name)
		}
	}
	return names
}

func relationOf(id string) (client.Relation, error) {
	parts, err := lifecycle.SplitID(id, integrationIDForm)
	if err != nil {
		return client.Relation{}, err
	}
	return client.Relation{Provider: endpointOf(parts[1:3]), Requirer: endpointOf(parts[3:])}, nil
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

func validateIntegration(op *lifecycle.Operation) error {
	if !op.Config.At("application").IsWhollyKnown() {
		return nil
	}
	offers := 0
	for _, s := range sidesOf(op.Config) {
		var err error
		switch {
		case s.Name == "" && s.OfferURL == "":
			err = errors.New("each application block needs a name or an offer_url")
		case s.OfferURL == "" && s.Controller != "":
			err = errors.New("offering_controller can be set only together with offer_url")
		case strings.ContainsAny(s.Endpoint, ": "):
			err = fmt.Errorf("%q is not an endpoint's name", s.Endpoint)
		case s.Name != "":
			err = canon.ApplicationName(s.Name)
		}
		if err != nil {
			return lifecycle.AttributeError("application", err)
		}
		if s.OfferURL != "" {
			offers++
		}
	}
	if offers > 1 {
		return lifecycle.AttributeError("application",
			errors.New("both application blocks have an offer_url; one of them must name an application in this model"))
	}
	return nil
}

func planIntegration(ctx context.Context, op *lifecycle.Operation) error {
	op.PlanCreateOnly("via")
	if !op.PriorState.IsNull() {
		known := op.Config.At("application").IsWhollyKnown()
		lateBlocks := !known && len(sidesOf(op.Config)) != 2 // those of a dynamic block
		match := lateBlocks || sidesMatch(ctx, op)
		if losesOffer(ctx, op, known && match) {
			// An update would come too late: Terraform removes the offer first, and Juju refuses that while it is in use.
			op.ForceNew("id")
			match = false
		}
		switch {
		case !match:
			op.ForceNew("application")
		case known:
			op.UsePrior("application")
			return nil
		case lateBlocks:
			return nil
		default: // if they stay the same, they will be spelled as the stored ones are
			open := shim.Object{
				"name": shim.Unknown, "endpoint": shim.Unknown, "offer_url": shim.Unknown, "offering_controller": shim.Unknown,
			}
			op.SetExactly("application", []shim.Object{open, open})
			return nil
		}
	}
	if !op.Config.At("application").IsKnown() {
		return nil
	}
	var planned []shim.Object
	for _, block := range op.Config.At("application").List() {
		object := shim.Object{}
		for name, value := range block.Entries() {
			if object[name] = value; value.IsNull() && name == "endpoint" {
				object[name] = shim.Unknown
			}
		}
		planned = append(planned, object)
	}
	op.SetExactly("application", planned)
	return nil
}

// losesOffer reports whether the plan removes the offer that a stored integration uses.
// unchanged says that the configuration is known to name the stored sides.
func losesOffer(ctx context.Context, op *lifecycle.Operation, unchanged bool) bool {
	lateURL := slices.ContainsFunc(op.Config.At("application").List(), func(block shim.Value) bool {
		return !block.At("offer_url").IsWhollyKnown()
	})
	return slices.ContainsFunc(sidesOf(op.PriorState), func(s side) bool {
		url, err := parseSideURL(s.OfferURL)
		switch {
		case s.OfferURL == "" || err != nil || op.Applying():
			return false
		case op.Meta.OfferHost(s.Controller, url) != "":
			// Another provider block plans that controller's offers. An unknown URL is the only sign that it replaces one.
			return lateURL
		}
		return op.Meta.Planned.ReplacedOffers.Has(url.String()) || !unchanged &&
			op.Discards(ctx, "juju_offer", func(offer shim.Value) bool { return offer.At("id").AsString() == url.String() })
	})
}

func checkIntegration(ctx context.Context, op *lifecycle.Operation) error {
	for _, s := range sidesOf(op.Config) {
		var err error
		if s.OfferURL != "" {
			_, err = op.Meta.OfferingController(s.Controller)
		} else if s.Name != "" && s.Endpoint != "" {
			err = checkPlannedEndpoints(ctx, op, s.Name, s.Endpoint)
		}
		if err != nil {
			return lifecycle.AttributeError("application", err)
		}
	}
	return nil
}
