package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func listApplications() *lifecycle.List {
	return &lifecycle.List{
		Description: "Lists the applications of a model.",
		Filters: []lifecycle.Filter{
			{Name: "application_name", Description: "Lists only the application with this name.", Check: canon.ApplicationName},
		},
		Find: findApplications,
	}
}

func findApplications(ctx context.Context, op *lifecycle.Operation) (found []shim.ListResult, err error) {
	status, err := op.Model.Status(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range status.Applications() {
		if op.Selects("application_name", name) {
			found = append(found, op.Listed(name, name))
		}
	}
	return found, nil
}
