package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listIntegrations() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the integrations of a model, except peer relations.",
		Filters: []lifecycle.Filter{
			{
				Name: "application_name", Check: canon.ApplicationName,
				Description: "Lists only the integrations that have this application on either side.",
			},
		},
		Find: findIntegrations,
	}
}

func findIntegrations(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	status, err := op.Model.Status(ctx)
	if err != nil {
		return nil, err
	}
	for _, integration := range status.Integrations() {
		if op.Selects("application_name", integration.Provider.Application, integration.Requirer.Application) {
			found = append(found, op.Listed(integration.String(), integration.ID()))
		}
	}
	return found, nil
}
