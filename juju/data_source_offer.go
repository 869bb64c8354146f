package juju

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func dataSourceOffer() shim.Resource {
	d := &lifecycle.DataSource{Kind: "offer", Name: lifecycle.NameFrom("url")}
	return d.Define(&schema.Resource{
		Description: "Reads an existing offer. The provider's user needs at least `read` access to it.",

		ReadWithoutTimeout: d.Read(dataSourceOfferRead),

		Schema: map[string]*schema.Schema{
			"url": {
				Type:             schema.TypeString,
				Required:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.ParseOfferURL),
				Description:      "The offer's URL, such as `admin/prod.db`.",
			},
			"offering_controller": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "If the offer is on another controller, that controller's name in the provider's " +
					"`offering_controllers`.",
			},
			"name": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The offer's name.",
			},
			"application_name": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The offered application. Juju shows it only to the offer's administrators.",
			},
			"endpoints": {
				Type:        schema.TypeSet,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The offered endpoints.",
			},
			"endpoint": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The offered endpoint, if there is only one.",
			},
			"model": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The name of the offering model.",
			},
		},
	})
}

func dataSourceOfferRead(ctx context.Context, op *lifecycle.Operation) error {
	url, err := canon.ParseOfferURL(op.GetString("url"))
	if err != nil {
		return lifecycle.AttributeError("url", err)
	}
	host, err := op.Meta.OfferingController(op.Meta.OfferHost(op.GetString("offering_controller"), url))
	if err != nil {
		return lifecycle.AttributeError("offering_controller", err)
	}
	offer, err := host.FindOffer(ctx, url)
	if err != nil {
		return lifecycle.AttributeError("url", err)
	}
	op.SetID(offer.URL)
	op.Set("name", offer.Name)
	op.Set("application_name", offer.Application)
	op.Set("endpoints", offer.Endpoints)
	op.Set("endpoint", soleEndpoint(offer.Endpoints))
	op.Set("model", url.Model)
	return nil
}
