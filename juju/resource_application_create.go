package juju

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
)

// createApplication never returns an error with an ID: Terraform would taint
// the application, and the next apply would destroy it.
func createApplication(ctx context.Context, op *operation) error {
	spec := applicationSpec(op)
	deployed, err := op.model.Deploy(ctx, spec)
	if !deployed.MayExist {
		return err
	}
	op.setID(op.model.UUID, spec.Name)
	op.Set("name", spec.Name)
	op.Set("model_type", op.model.Type)
	if deployed.Charm.Name != "" {
		fillCharm(op, deployed.Charm)
	}
	steps := finishingSteps(op, spec, deployed)
	if err != nil {
		op.abandon(steps)
	} else if err = op.perform(ctx, steps); err == nil {
		return nil
	}
	if !client.IsUnanswered(err) && rollBack(ctx, op, deployed, spec.Placement) {
		op.setID()
		return fmt.Errorf("%w; the new application has been removed again", err)
	}
	op.run.notes.add(fact{applicationUnfinished, op.model.UUID, spec.Name})
	op.Warn(pathOf(err), "Could not finish "+op.subject(), sentence(err)+"\n\n"+describeUnfinished(op, steps, deployed))
	return nil
}

func applicationSpec(op *operation) client.ApplicationSpec {
	layout := layoutOf(op.State)
	spec := client.ApplicationSpec{
		Name: op.text("name"), Charm: charmSpec(op), Units: layout.Count, Placement: layout.Placement[:min(layout.Count, len(layout.Placement))],
		Constraints: op.text("constraints"), Config: op.State.At("config").Map(), Trust: op.State.At("trust").Bool(),
		Bindings: bindingsOf(op.State.At("endpoint_bindings")), Stores: storesOf(op.State.At("storage_directives").Map()), Resources: resourceSpec(op),
	}
	// A charm that sees a secret's URI before it may read the secret blocks.
	secrets := secretsOnlyIn(op.State, op.Prior)
	maps.DeleteFunc(spec.Config, func(_, value string) bool {
		return slices.ContainsFunc(secrets, func(id string) bool { return strings.Contains(value, id) })
	})
	return spec
}

// finishingSteps is what Juju takes only once the application exists.
func finishingSteps(op *operation, spec client.ApplicationSpec, deployed client.Deployed) []step {
	steps := []step{
		on("resources resource_hashes", func(ctx context.Context) error {
			rememberImages(op, spec.Resources, slices.Collect(maps.Keys(spec.Resources.Sources)))
			return op.model.UploadResources(ctx, deployed, spec.Resources)
		}),
		grantStep(op),
	}
	if config := op.State.At("config").Map(); len(config) > len(spec.Config) {
		steps = append(steps, on("config", func(ctx context.Context) error { return op.model.Configure(ctx, spec.Name, config, nil) }))
	}
	return append(steps, exposeStep(op), outcomeStep(op))
}

// rollBack removes an application that was refused a step, unless that could harm anything else.
func rollBack(ctx context.Context, op *operation, deployed client.Deployed, placement []string) bool {
	harmless, err := op.model.CanRollBack(ctx, deployed, placement)
	return err == nil && harmless && op.model.RemoveApplication(ctx, deployed.Name, client.Removal{}) == nil
}

func describeUnfinished(op *operation, steps []step, deployed client.Deployed) string {
	text := "The application exists, is in the state and is not tainted."
	if !deployed.Confirmed {
		text = "The application may exist, so it is in the state. It is not tainted."
	}
	var left []string
	for _, s := range steps {
		if len(s.paths) > 0 && op.State.At(s.paths[0]).Blank() && !op.Config.At(s.paths[0]).Blank() {
			left = append(left, s.paths[0])
		}
	}
	if len(left) > 0 {
		text += " Still to do: " + strings.Join(left, ", ") + "."
	}
	return text + " The next apply finishes it in place."
}
