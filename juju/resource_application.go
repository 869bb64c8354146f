package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_application"] = resourceApplication }

func resourceApplication() *resource {
	schema := attributes{
		"name":   text("The application's name. The default is the charm's.", optional, computed, replaces, checkedBy(canon.ApplicationName)),
		"charm":  charmBlock(),
		"config": textMap("The charm's options. A key that is taken out is reset; keys that the plan has never named are left alone.", optional),
		"trust":  boolean("Gives the application the model's cloud credential.", optional, defaultTo(false)),
		"constraints": text("Constraints for the machines or pods of later units. An omitted `arch` means the current one, "+
			"and only another `arch` replaces the application.", optional, canonical(canon.Constraints, canon.ConstraintsSatisfied)),
		"expose": exposeBlock(),
		"granted_secrets": textSet("IDs or URIs of secrets that the application may read. Each is granted before any option that refers to it is set.",
			optional, parsedBy(canon.SecretID)),
		"charm_hash":        text("The SHA-384 of the archive at `charm.path`.", computed),
		"effective_channel": text("The channel that Juju follows. It differs from `charm.channel` if that is closed or names no track.", computed),
		"model_type":        text("`iaas` on machines, or `caas` on Kubernetes.", computed),
		"principal":         boolean("False for a subordinate.", computed),
	}
	for _, part := range []attributes{unitAttributes(), storageAttributes(), resourceAttributes(), removalAttributes("application")} {
		maps.Copy(schema, part)
	}
	return &resource{
		Kind: "application", Name: nameAt("name"), InModel: true, Unique: true, Version: 1,
		Description: "An application: a deployed charm and its units. It is created once Juju has accepted it; `juju_wait` waits for its units.",
		Schema:      schema, Extras: []shim.Extra{endpointBindings, registryCredentials},
		Validate: func(op *operation) error {
			return errors.Join(validateCharm(op.Config), validateUnits(op.Config), validateBindings(op.Config), validateDirectives(op.Config))
		},
		Plan: planApplication, Check: checkApplication, Replaced: noteReplacedApplication,
		Storage: func(ctx context.Context, op *operation, stored shim.Value) ([]string, error) {
			return storageWhere(ctx, op.model, func(s client.StorageInstance) bool { return s.Application == stored.At("name").String() })
		},
		Create: createApplication, Read: readApplication, Update: updateApplication,
		Delete: func(ctx context.Context, op *operation) error {
			return op.adviseForce(op.model.RemoveApplication(ctx, op.text("name"), op.removal()))
		},
		Import: func(ctx context.Context, op *operation, id string) error {
			parts, err := op.importInModel(ctx, id, "MODEL:APPLICATION")
			if err != nil {
				return err
			}
			op.Set("name", parts[0])
			return canon.ApplicationName(parts[0])
		},
	}
}

func planApplication(ctx context.Context, op *operation) error {
	live := liveAtPlan(ctx, op)
	if err := errors.Join(planCharm(ctx, op), planResources(ctx, op)); err != nil {
		return err
	}
	planUnits(ctx, op, live)
	if op.Prior.Null() {
		op.run.notes.add(fact{what: applicationCreated})
		if name := op.State.At(charmName); op.Config.At("name").Null() && name.Known() {
			op.Set("name", client.CharmName(name.String()))
		}
		return nil
	}
	op.planMap("config", mapRules{live: func() map[string]liveValue {
		app, _ := live() // without it, the plan sets the options again
		return optionValues(app)
	}})
	planStorage(ctx, op)
	planNetwork(op, live)
	op.leaveOpen("granted_secrets")
	if op.State.At("granted_secrets").Known() && len(secretsOnlyIn(op.State, op.Prior))+len(secretsOnlyIn(op.Prior, op.State)) == 0 {
		op.Keep("granted_secrets")
	}
	op.run.notes.setCharm(storedModel(op.Prior), op.Prior.At("name").String(), plannedCharm{changes: refreshesCharm(op)})
	if gainsUnits(op) {
		op.run.notes.add(fact{applicationGrows, storedModel(op.Prior), op.Prior.At("name").String()})
	}
	return planArchitecture(op, live)
}

// lazyApplication reads the stored application on first use, for the few plans that the state cannot settle.
type lazyApplication func() (*client.Application, error)

func liveAtPlan(ctx context.Context, op *operation) lazyApplication {
	var app *client.Application
	return func() (*client.Application, error) {
		if app != nil {
			return app, nil
		}
		model, err := op.storedModelAtPlan(ctx, op.Prior)
		if err == nil {
			app, err = model.Application(ctx, op.Prior.At("name").String())
		}
		return app, err
	}
}

// planArchitecture replaces an application whose constraints ask for another arch, which Juju cannot change.
func planArchitecture(op *operation, live lazyApplication) error {
	wanted, current := canon.ConstraintsArch(op.text("constraints")), canon.ConstraintsArch(op.Prior.At("constraints").String())
	if wanted == "" || wanted == current {
		return nil
	}
	app, err := live()
	switch {
	case client.IsNotFound(err):
	case err != nil:
		return at("constraints", fmt.Errorf("finding its current architecture: %w", err))
	case app.Arch != "" && app.Arch != wanted:
		op.Replace("constraints")
	}
	return nil
}

func noteReplacedApplication(ctx context.Context, op *operation, stored shim.Value) {
	name := stored.At("name").String()
	op.run.notes.add(fact{applicationReplaced, storedModel(stored), name})
	op.run.notes.setCharm(storedModel(stored), name, plannedCharm{changes: true})

	detail := "Its units are destroyed and deployed anew."
	if lost := dependantsOf(op.run.checks.On(ctx), op, stored); len(lost) > 0 {
		detail += fmt.Sprintf(" These go with it: %s. Those that refer to this resource are made again in the same apply.", listed(lost))
	}
	op.Warn("", "The plan replaces "+op.subject(), detail)
}

// dependantsOf lists what Juju removes with an application, as far as the controller says.
func dependantsOf(ctx context.Context, op *operation, stored shim.Value) (lost []string) {
	name := stored.At("name").String()
	model, err := op.storedModelAtPlan(ctx, stored)
	if err != nil {
		return nil
	}
	if status, err := model.Status(ctx); err == nil {
		for _, relation := range status.RelationsOf(name) {
			lost = append(lost, fmt.Sprintf("integration %q", relation))
		}
		for _, offer := range status.OffersOf(name) {
			lost = append(lost, fmt.Sprintf("offer %q", offer))
		}
	}
	secrets, _ := model.SecretsGrantedTo(ctx, name) // Juju 2.9 has none
	for _, id := range secrets {
		lost = append(lost, "the grant of secret "+id)
	}
	return lost
}
