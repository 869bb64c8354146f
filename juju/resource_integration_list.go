package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listIntegrations() *lifecycle.List {
	return &lifecycle.List{
		Description: "The integrations of a model, without peer relations.",
		Filters: []lifecycle.Filter{
			{Name: "application_name", Description: "Only those with this application on either side.", Check: canon.ApplicationName},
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
