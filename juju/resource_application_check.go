package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
)

// checkApplication holds the plan against the charm revision that would be deployed.
func checkApplication(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	var live *client.Application
	var err error
	if op.PriorState.IsNull() {
		err = warnOfNamesake(ctx, op)
	} else {
		live, err = op.Model.Application(ctx, name)
	}
	if err != nil {
		return err
	}
	declared, err := charmToCheck(ctx, op, live)
	if err != nil {
		return lifecycle.AttributeError("charm", err)
	}
	faults := []error{checkModelKind(op, live), checkSpaces(ctx, op)}
	if declared != nil {
		op.Meta.Planned.SetCharm(op.Model.UUID, name, lifecycle.PlannedCharm{Changes: true, Metadata: declared})
		faults = append(faults, checkOptions(op, declared), checkResources(op, declared), checkEndpoints(op, declared),
			checkSubordinate(op, declared), checkStores(op, declared))
		if live != nil {
			faults = append(faults, checkChangeInPlace(ctx, op, live, declared))
		}
	}
	return errors.Join(faults...)
}

func warnOfNamesake(ctx context.Context, op *lifecycle.Operation) error {
	taken, err := op.Model.ApplicationNameTaken(ctx, op.GetString("name"))
	if taken {
		op.WarnAlreadyExists(op.Model.UUID + ":" + op.GetString("name"))
	}
	return err
}

// charmToCheck returns nil if the plan does not tell the charm yet.
func charmToCheck(ctx context.Context, op *lifecycle.Operation, live *client.Application) (*client.Charm, error) {
	if live != nil && !refreshesCharm(op) {
		return op.Model.CharmOf(ctx, live)
	}
	if !op.Config.At("charm").IsWhollyKnown() || !op.Config.At("constraints").IsWhollyKnown() {
		return nil, nil
	}
	spec := charmSpec(op)
	if live != nil {
		spec.Arch = live.Arch
	} else if spec.Base == "" { // the machines decide it
		if !op.Config.At("machines").IsWhollyKnown() || !op.Config.At("placement").IsWhollyKnown() {
			return nil, nil
		}
		var err error
		if spec.Base, err = op.Model.BaseOfPlacement(ctx, layoutOf(op.Config).Placement); err != nil {
			return nil, err
		}
	}
	if spec.Path != "" {
		local, err := client.ReadLocalCharm(spec.Path)
		if err == nil && spec.Base != "" && !local.RunsOn(spec.Base) {
			err = &client.BaseError{Charm: local.Name, Base: spec.Base, Supported: local.Bases}
		}
		return local, err
	}
	release, err := op.Model.Resolve(ctx, spec)
	if err != nil {
		return nil, err
	}
	return op.Model.Describe(ctx, release)
}

func describeCharm(declared *client.Charm) string { return fmt.Sprintf("charm %q", declared.Name) }

func checkOptions(op *lifecycle.Operation, declared *client.Charm) error {
	known := slices.Collect(maps.Keys(declared.Options))
	if op.Model.Kubernetes() {
		known = append(known, client.KubernetesOptions...)
	}
	var faults []error
	config := op.Config.At("config")
	for _, key := range config.Keys() {
		value := config.Entries()[key]
		if !slices.Contains(known, key) {
			faults = append(faults,
				lifecycle.AttributeError("config", lifecycle.UnknownNameError(describeCharm(declared), "option", key, known)))
		} else if err := canon.CheckOption(declared.Options[key], value.AsString()); value.IsWhollyKnown() && err != nil {
			faults = append(faults, lifecycle.AttributeError("config", fmt.Errorf("option %q: %w", key, err)))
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
			err = fmt.Errorf("resource %q is empty; to let it follow the charm, leave it out or make it null", name)
		case isRevision && op.Config.At(charmPath).AsString() != "":
			err = fmt.Errorf("resource %q: a local charm has no revisions in Charmhub; give a file or an image", name)
		case !isRevision && !declared.IsImage(name) && op.NewState.At("resource_hashes").Map()[name] == "":
			if _, err = client.HashFile(source.AsString()); err != nil {
				err = fmt.Errorf("resource %q is neither a revision nor a file: %w", name, err)
			}
		}
		faults = append(faults, lifecycle.AttributeError("resources", err))
	}
	return errors.Join(faults...)
}

func checkEndpoints(op *lifecycle.Operation, declared *client.Charm) error {
	named := map[string][]string{"endpoint_bindings": slices.Sorted(maps.Keys(bindingsOf(op.Config.At("endpoint_bindings"))))}
	for _, rule := range exposuresOf(op.Config.At("expose")) {
		named["expose"] = canon.List(rule.Endpoints)
	}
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
	for _, name := range op.Config.At("storage_directives").Keys() {
		if !slices.Contains(declared.Stores(), name) {
			return lifecycle.AttributeError("storage_directives",
				lifecycle.UnknownNameError(describeCharm(declared), "store", name, declared.Stores()))
		}
	}
	return nil
}

func checkSubordinate(op *lifecycle.Operation, declared *client.Charm) error {
	if !declared.Subordinate() {
		return nil
	}
	for _, path := range []string{"constraints", "machines", "placement"} {
		if written := op.Config.At(path); written.IsWhollyKnown() && !written.IsEmpty() && op.HasChange(path) {
			return lifecycle.AttributeError(path, fmt.Errorf("%s is a subordinate, whose units live beside another "+
				"application's: it takes no %s", describeCharm(declared), path))
		}
	}
	return nil
}

func checkModelKind(op *lifecycle.Operation, live *client.Application) error {
	if !op.Model.Kubernetes() {
		return nil
	}
	for _, path := range []string{"machines", "placement"} {
		if written := op.Config.At(path); written.IsWhollyKnown() && !written.IsEmpty() && op.HasChange(path) {
			return lifecycle.AttributeError(path, errors.New("a Kubernetes model has no machines"))
		}
	}
	config := op.Config.At("config")
	if len(op.Config.At("expose").List()) == 0 || !config.IsKnown() {
		return nil
	}
	if hostname, named := config.Entries()[client.ExternalHostnameOption]; named && !hostname.IsEmpty() {
		return nil
	}
	_, reset := op.MapChanges("config")
	if live != nil && live.Config[client.ExternalHostnameOption].Value != "" &&
		!slices.Contains(reset, client.ExternalHostnameOption) {
		return nil
	}
	return lifecycle.AttributeError("expose",
		fmt.Errorf("on Kubernetes, Juju exposes an application only if its config sets %q", client.ExternalHostnameOption))
}

func checkSpaces(ctx context.Context, op *lifecycle.Operation) error {
	named := map[string][]string{"endpoint_bindings": slices.Sorted(maps.Values(bindingsOf(op.Config.At("endpoint_bindings"))))}
	for _, rule := range exposuresOf(op.Config.At("expose")) {
		named["expose"] = canon.List(rule.Spaces)
	}
	for path, wanted := range named {
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return op.Meta.Planned.CreatedSpaces.Has(name) })
		if len(wanted) == 0 || !op.HasChange(path) {
			continue
		}
		spaces, err := op.Model.SpaceNames(ctx, wanted)
		if client.IsUnanswered(err) {
			return err
		}
		for _, name := range wanted {
			if err == nil && !slices.Contains(spaces, name) { // a cloud without spaces lists none, and is Juju's to judge
				return lifecycle.AttributeError(path,
					lifecycle.UnknownNameError(fmt.Sprintf("model %q", op.Model.Name), "space", name, spaces))
			}
		}
	}
	return nil
}

// checkChangeInPlace refuses what this controller cannot do to a deployed application. It is never done by replacement.
func checkChangeInPlace(ctx context.Context, op *lifecycle.Operation, live *client.Application, declared *client.Charm) error {
	current, err := op.Model.CharmOf(ctx, live)
	if err != nil {
		return err
	}
	switch {
	case !refreshesCharm(op):
	case op.Model.Kubernetes() && !current.SameStorage(declared):
		return lifecycle.AttributeError("charm",
			errors.New("the new revision declares other storage, and Juju cannot refresh to that on Kubernetes"))
	case current.Subordinate() != declared.Subordinate():
		return lifecycle.AttributeError("charm", errors.New("a refresh cannot turn a subordinate into a principal, or the reverse"))
	case !op.Model.Kubernetes() && !declared.RunsOn(live.Charm.Base):
		return lifecycle.AttributeError("charm", fmt.Errorf("the new revision does not run on %s, which the application has; "+
			"first change the base on a revision that supports both", live.Charm.Base))
	}
	if !op.HasChange("storage_directives") {
		return nil
	}
	if can, err := op.Model.KeepsDirectives(ctx); can || err != nil {
		return err
	}
	stores, err := storesToChange(ctx, op)
	if err == nil && slices.ContainsFunc(current.Stores(), func(name string) bool { _, changes := stores[name]; return changes }) {
		return lifecycle.AttributeError("storage_directives", client.ErrDirectivesFixed)
	}
	return err
}

// checkPlannedEndpoints checks an integration's or an offer's endpoints against the application's charm.
// It says nothing of an application that this run has not planned: a refresh of it may be still to come.
func checkPlannedEndpoints(ctx context.Context, op *lifecycle.Operation, application string, endpoints ...string) error {
	planned, seen := op.Meta.Planned.Charm(op.Model.UUID, application)
	if len(endpoints) == 0 || !seen && !op.Replacing {
		return nil
	}
	if !planned.Changes {
		app, err := op.Model.Application(ctx, application)
		if err != nil {
			return err
		}
		if planned.Metadata, err = op.Model.CharmOf(ctx, app); err != nil {
			return err
		}
	}
	for _, endpoint := range endpoints {
		if planned.Metadata != nil && !slices.Contains(planned.Metadata.Endpoints(), endpoint) {
			return lifecycle.UnknownNameError(fmt.Sprintf("application %q", application), "endpoint", endpoint,
				planned.Metadata.Endpoints())
		}
	}
	return nil
}
