package juju

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

func applicationSpec(op *lifecycle.Operation) client.ApplicationSpec {
	layout := layoutOf(op.NewState)
	spec := client.ApplicationSpec{
		Name: op.GetString("name"), Charm: charmSpec(op), Units: layout.Count,
		Placement:   layout.Placement[:min(layout.Count, len(layout.Placement))],
		Constraints: op.GetString("constraints"), Config: op.NewState.At("config").Map(), Trust: op.NewState.At("trust").AsBool(),
		Bindings: bindingsOf(op.NewState.At("endpoint_bindings")), Stores: storesOf(op.NewState.At("storage_directives").Map()),
		Resources: resourceSpec(op),
	}
	// A charm blocks if its config refers to a secret that it cannot read yet. Such options are set after the grant.
	spec.Secrets = secretsOnlyIn(op.NewState, op.PriorState)
	maps.DeleteFunc(spec.Config, func(_, value string) bool {
		return slices.ContainsFunc(spec.Secrets, func(id string) bool { return strings.Contains(value, id) })
	})
	return spec
}

// stepsAfterDeploy returns the steps of Create that Juju accepts only once the application exists.
func stepsAfterDeploy(op *lifecycle.Operation, spec client.ApplicationSpec, deployed client.Deployed) []lifecycle.Step {
	uploadResources := func(ctx context.Context, op *lifecycle.Operation) error {
		rememberImages(op, spec.Resources, slices.Collect(maps.Keys(spec.Resources.Sources)))
		return op.Model.UploadResources(ctx, deployed, spec.Resources)
	}
	dropInherited := func(ctx context.Context, op *lifecycle.Operation) error {
		return op.Model.DropInheritedConstraints(ctx, deployed.Name, spec.Constraints)
	}
	steps := []lifecycle.Step{
		lifecycle.UpdateStep(uploadResources, "resources", "resource_hashes"),
		lifecycle.UpdateStep(grantSecrets, "granted_secrets"),
	}
	if heldBack := len(op.NewState.At("config").Map()) - len(spec.Config); heldBack > 0 {
		steps = append(steps, lifecycle.UpdateStep(updateOptions, "config"))
	}
	return append(steps, lifecycle.UpdateStep(updateExpose, "expose"), lifecycle.UpdateStep(dropInherited),
		lifecycle.UpdateStep(readOutcome), lifecycle.UpdateStep(readOriginHash))
}

// statusBeforeDeploy lets a rollback tell the application's own machines from those that were there before. It is nil
// where Create has no step that Juju could refuse, so that most applications do not read the whole model.
func statusBeforeDeploy(ctx context.Context, op *lifecycle.Operation) (*client.Status, error) {
	if op.Model.Kubernetes() || !op.HasChange("resources", "granted_secrets", "expose") {
		return nil, nil
	}
	return op.Model.Status(ctx)
}

func warnUnfinished(op *lifecycle.Operation, deployed client.Deployed, err error) {
	op.Meta.Planned.UnfinishedApplications.Add(op.Model.UUID, deployed.Name)
	advice := "The application exists, is in the state and is not tainted."
	if !deployed.Confirmed {
		advice = "The application may exist, so it is in the state. It is not tainted."
	}
	if left := op.PendingAttributes(); len(left) > 0 {
		advice += " These attributes have not been applied yet: " + strings.Join(left, ", ") + "."
	}
	op.AddWarning(lifecycle.AttributeOf(err), "Could not finish "+op.Subject(),
		lifecycle.FormatDetail(err)+"\n\n"+advice+" Run `terraform apply` again to finish it. The application will be "+
			"updated in place.")
}
