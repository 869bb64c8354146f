package juju

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

func readApplication(ctx context.Context, op *operation) error {
	name := op.text("name")
	var (
		stores    client.Stores
		resources map[string]client.Resource
		granted   []string
		extras    errgroup.Group
	)
	extras.Go(func() (err error) { stores, err = op.model.Stores(ctx, name); return err })
	if !op.State.At("resources").Blank() {
		extras.Go(func() (err error) { resources, err = op.model.Resources(ctx, name); return err })
	}
	if !op.State.At("granted_secrets").Blank() {
		extras.Go(func() (err error) { granted, err = op.model.SecretsGrantedTo(ctx, name); return err })
	}
	app, err := op.model.Application(ctx, name)
	extrasErr := extras.Wait()
	if err != nil {
		return err
	}
	if err := op.noteLife(app.Dying); err != nil || app.Dying {
		return err
	}
	if extrasErr != nil {
		return extrasErr
	}

	op.setID(op.model.UUID, name)
	op.Set("model_type", op.model.Type)
	op.Set("principal", !app.Subordinate)
	op.Set("trust", app.Trust)
	op.readMap("config", optionValues(app))
	readCharm(op, app)
	readConstraints(op, app)
	readUnits(op, app)
	readResources(op, resources)
	readExpose(op, app)
	op.Set("granted_secrets", slices.DeleteFunc(op.State.At("granted_secrets").Strings(), func(written string) bool {
		id, _ := canon.SecretID(written)
		return id != "" && !slices.Contains(granted, id)
	}))
	if err := readBindings(ctx, op, app); err != nil {
		return err
	}
	return readStorage(ctx, op, stores)
}

func optionValues(app *client.Application) map[string]liveValue {
	live := map[string]liveValue{}
	if app != nil {
		for key, option := range app.Config {
			live[key] = liveValue{Text: option.Value, Holds: option.Holds, Chosen: option.Chosen}
		}
	}
	return live
}

func readConstraints(op *operation, app *client.Application) {
	switch stored := op.text("constraints"); {
	case op.importing:
		op.Set("constraints", app.Constraints)
	case canon.ConstraintsSatisfied(stored, app.Constraints):
	case canon.ConstraintsArch(stored) == "":
		op.Set("constraints", canon.ConstraintsWithoutArch(app.Constraints))
	default:
		op.Set("constraints", app.Constraints)
	}
}
