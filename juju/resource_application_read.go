package juju

import (
	"context"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

func optionValues(app *client.Application) map[string]lifecycle.RemoteValue {
	live := map[string]lifecycle.RemoteValue{}
	if app != nil {
		for key, option := range app.Config {
			live[key] = lifecycle.RemoteValue{Text: option.Value, Holds: option.Holds, Chosen: option.Chosen}
		}
	}
	return live
}

func readConstraints(op *lifecycle.Operation, app *client.Application) {
	switch stored := op.GetString("constraints"); {
	case op.Importing:
		op.Set("constraints", app.Constraints)
	case canon.ConstraintsSatisfied(stored, app.Constraints):
	case canon.ConstraintsArch(stored) == "":
		op.Set("constraints", canon.ConstraintsWithoutArch(app.Constraints))
	default:
		op.Set("constraints", app.Constraints)
	}
}

// liveApplication reads an application that another object cannot outlive. One that is being removed counts as gone.
func liveApplication(ctx context.Context, op *lifecycle.Operation, name string) (client.ApplicationStatus, error) {
	app, err := op.Model.ApplicationStatus(ctx, name)
	if err == nil && app.Dying {
		err = &client.NotFoundError{Kind: "application", Name: name}
	}
	return app, err
}
