package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// charmToCheck returns the revision that Juju would run once the plan is applied, or nil while a value that selects it is unknown.
func charmToCheck(ctx context.Context, op *lifecycle.Operation, live *client.Application) (*client.Charm, error) {
	if live != nil && !refreshesCharm(op) {
		return op.Model.CharmOf(ctx, live)
	}
	if live != nil {
		return charmAfterRefresh(ctx, op, op.Model, live)
	}
	spec := charmSpec(op)
	platforms, err := op.Model.Platforms(ctx, placementToCheck(op))
	if err != nil && !client.IsNotFound(err) { // checkHosts reports a missing machine
		return nil, err
	}
	late := !op.AllKnown("machines", "placement", "constraints", charmBase, charmSeries)
	exact := !late && err == nil
	if len(platforms) > 0 {
		spec.Base, spec.Arch = cmp.Or(spec.Base, platforms[0].Base), cmp.Or(platforms[0].Arch, spec.Arch)
	}
	switch {
	case exact:
		return describeSpec(ctx, op, op.Model, spec, op.Model.ResolveWithResources)
	case late && spec.Base == "" && !op.Replacing:
		return nil, nil // another base may mean another revision, and Terraform plans again during apply
	}
	return describeSpec(ctx, op, op.Model, spec, op.Model.ResolveOnAnyPlatform)
}

func charmAfterRefresh(
	ctx context.Context, op *lifecycle.Operation, model *client.Model, live *client.Application,
) (*client.Charm, error) {
	if !op.AllKnown(charmBase, charmSeries) {
		return nil, nil
	}
	spec := charmSpec(op)
	if err := live.Charm.CheckRefreshTo(spec); err != nil && op.AllKnown(charmPath) {
		return nil, err
	}
	spec.Arch = live.Arch
	next, err := describeSpec(ctx, op, model, spec, model.Resolve)
	follows := func(resource string) bool { return !slices.Contains(op.Config.At("resources").Keys(), resource) }
	if err == nil && next != nil && spec.Path == "" && op.AllKnown("resources") && slices.ContainsFunc(next.Resources(), follows) {
		_, err = model.ResolveWithResources(ctx, spec)
	}
	return next, err
}

// charmInNewModel asks through the model that the old application is in, since the new one does not exist yet.
func charmInNewModel(ctx context.Context, op *lifecycle.Operation, model lifecycle.NewModel) (*client.Charm, error) {
	spec := charmSpec(op)
	if model.Planned {
		config := model.Config.At("config")
		if hub, named := config.Entries()["charmhub-url"]; named && spec.Path == "" {
			former, err := model.Former.Config(ctx)
			if err != nil || !former["charmhub-url"].Holds(hub.AsString()) {
				return nil, err
			}
		}
		unplaced := op.Config.At("machines").IsEmpty() && op.Config.At("placement").IsEmpty()
		if unplaced && op.AllKnown(charmBase, charmSeries, "constraints") {
			spec.Base = cmp.Or(spec.Base, canon.DefaultBase(config.Map()["default-base"], config.Map()["default-series"]))
			spec.Arch = cmp.Or(spec.Arch, canon.ConstraintsArch(model.Config.At("constraints").AsString()))
		}
	}
	return describeSpec(ctx, op, model.Former, spec, model.Former.ResolveOnAnyPlatform)
}

func describeSpec(
	ctx context.Context, op *lifecycle.Operation, model *client.Model, spec client.CharmSpec,
	resolve func(context.Context, client.CharmSpec) (client.Release, error),
) (*client.Charm, error) {
	if !op.AllKnown(charmName, charmChannel, charmRevision, charmPath) {
		return nil, nil
	}
	if spec.Path != "" {
		local, err := client.ReadLocalCharm(spec.Path)
		if err == nil && spec.Base != "" && !local.RunsOn(spec.Base) {
			err = &client.BaseError{Charm: local.Name, Base: spec.Base, Supported: local.Bases}
		}
		return local, err
	}
	release, err := resolve(ctx, spec)
	if err != nil {
		return nil, err
	}
	return model.Describe(ctx, release)
}

func describeCharm(declared *client.Charm) string { return fmt.Sprintf("charm %q", declared.Name) }

// checkAgainstCharm checks the configuration against what the charm declares.
func checkAgainstCharm(ctx context.Context, op *lifecycle.Operation, declared *client.Charm, mayBeKubernetes bool) error {
	return errors.Join(checkOptions(op, declared, mayBeKubernetes), checkResources(op, declared), checkEndpoints(op, declared),
		checkSubordinate(op, declared), checkStores(op, declared),
		op.RequireEachAtPlan(ctx, "expose", declared.ExposeNeeds(exposedEndpoints(op))))
}

// checkCharmFitsModel finds a charm that is made for the other kind of model, or for another version of Juju.
func checkCharmFitsModel(op *lifecycle.Operation, declared *client.Charm, kubernetes bool, agentVersion string) error {
	if err := declared.CheckModel(kubernetes, agentVersion); err != nil {
		return lifecycle.AttributeError("charm", err)
	}
	switch {
	case !op.PriorState.IsNull(), kubernetes, !declared.HasContainers(): // a charm without containers may run on both kinds
	case op.Replacing:
		// Juju's API takes such a charm, but it can never run, and the old application would be gone.
		return lifecycle.AttributeError("charm",
			fmt.Errorf("%s is for Kubernetes, and cannot run in a machine model", describeCharm(declared)))
	default:
		op.AddWarning("charm", "The charm of "+op.Subject()+" is for Kubernetes",
			"The charm declares workload containers, which are never started in a machine model. Check that the charm and "+
				"the model are the ones you meant.")
	}
	return nil
}

func checkOptions(op *lifecycle.Operation, declared *client.Charm, mayBeKubernetes bool) error {
	known := slices.Collect(maps.Keys(declared.Options))
	if mayBeKubernetes {
		known = append(known, client.KubernetesOptions...)
	}
	var faults []error
	config := op.Config.At("config")
	set, _ := op.MapChanges("config")
	for _, key := range config.Keys() {
		value := config.Entries()[key]
		if !slices.Contains(known, key) {
			faults = append(faults,
				lifecycle.AttributeError("config", lifecycle.UnknownNameError(describeCharm(declared), "option", key, known)))
		} else if err := canon.CheckOption(declared.Options[key], value.AsString()); value.IsWhollyKnown() && err != nil {
			faults = append(faults, lifecycle.AttributeError("config", fmt.Errorf("option %q: %w", key, err)))
		} else if declared.Options[key] == "secret" && canon.IsBareSecretID(set[key]) {
			op.AddWarning("config", fmt.Sprintf("Option %q of %s is a secret's ID, not its URI", key, op.Subject()),
				"Charms expect a URI there, which starts with \"secret:\". Use the secret_uri attribute of the juju_secret "+
					"instead of secret_id.")
		}
	}
	return errors.Join(faults...)
}

func checkResources(op *lifecycle.Operation, declared *client.Charm) error {
	var faults []error
	written := op.Config.At("resources")
	for _, name := range written.Keys() {
		source := written.Entries()[name]
		_, isRevision := client.ResourceRevision(source.AsString())
		var err error
		switch {
		case !slices.Contains(declared.Resources(), name):
			err = lifecycle.UnknownNameError(describeCharm(declared), "resource", name, declared.Resources())
		case !source.IsWhollyKnown():
		case source.IsEmpty():
			err = fmt.Errorf("resource %q is empty; to use the revision that is published with the charm, remove the key or "+
				"set it to null", name)
		case isRevision && op.Config.At(charmPath).AsString() != "":
			err = fmt.Errorf("resource %q: a local charm has no revisions in Charmhub; give the path of a file or an image "+
				"reference", name)
		case !isRevision && !declared.IsImage(name) && op.NewState.At("resource_hashes").Map()[name] == "":
			if _, err = client.HashFile(source.AsString()); err != nil {
				err = fmt.Errorf("resource %q is neither a revision nor a file: %w", name, err)
			}
		}
		faults = append(faults, lifecycle.AttributeError("resources", err))
	}
	return errors.Join(faults...)
}

func exposedEndpoints(op *lifecycle.Operation) (endpoints []string) {
	for _, rule := range exposuresOf(op.Config.At("expose")) {
		endpoints = append(endpoints, canon.List(rule.Endpoints)...)
	}
	return endpoints
}

func checkEndpoints(op *lifecycle.Operation, declared *client.Charm) error {
	named := map[string][]string{"endpoint_bindings": slices.Sorted(maps.Keys(bindingsOf(op.Config.At("endpoint_bindings"))))}
	named["expose"] = exposedEndpoints(op)
	var faults []error
	for path, endpoints := range named {
		for _, endpoint := range endpoints {
			if endpoint != "" && !slices.Contains(declared.Bindable(), endpoint) {
				faults = append(faults, lifecycle.AttributeError(path,
					lifecycle.UnknownNameError(describeCharm(declared), "endpoint", endpoint, declared.Bindable())))
			}
		}
	}
	return errors.Join(faults...)
}

func checkStores(op *lifecycle.Operation, declared *client.Charm) error {
	var faults []error
	written := op.Config.At("storage_directives")
	set, _ := op.MapChanges("storage_directives")
	changed := storesOf(set)
	for _, name := range written.Keys() {
		err := lifecycle.UnknownNameError(describeCharm(declared), "storage", name, declared.Stores())
		if slices.Contains(declared.Stores(), name) {
			err = declared.CheckDirective(name, changed[name])
		}
		faults = append(faults, lifecycle.AttributeError("storage_directives", err))
	}
	return errors.Join(faults...)
}

func checkSubordinate(op *lifecycle.Operation, declared *client.Charm) error {
	if !declared.Subordinate() {
		return nil
	}
	for _, path := range []string{"constraints", "machines", "placement"} {
		if written := op.Config.At(path); written.IsWhollyKnown() && !written.IsEmpty() && op.HasChange(path) {
			return lifecycle.AttributeError(path, fmt.Errorf("%s is a subordinate, whose units run on the machines of its "+
				"principal, so %s cannot be set", describeCharm(declared), path))
		}
	}
	return nil
}
