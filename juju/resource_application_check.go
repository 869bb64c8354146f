package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
)

// checkApplication holds the plan against the charm revision that would be deployed.
func checkApplication(ctx context.Context, op *operation) error {
	name := op.text("name")
	var live *client.Application
	var err error
	if op.Prior.Null() {
		err = warnOfNamesake(ctx, op)
	} else {
		live, err = op.model.Application(ctx, name)
	}
	if err != nil {
		return err
	}
	declared, err := charmToCheck(ctx, op, live)
	if err != nil {
		return at("charm", err)
	}
	faults := []error{checkModelKind(op, live), checkSpaces(ctx, op), checkMachinesSurvive(ctx, op)}
	if declared != nil {
		op.run.notes.setCharm(op.model.UUID, name, plannedCharm{changes: true, declared: declared})
		faults = append(faults, checkOptions(op, declared), checkResources(op, declared), checkEndpoints(op, declared),
			checkSubordinate(op, declared), checkStores(op, declared))
		if live != nil {
			faults = append(faults, checkChangeInPlace(ctx, op, live, declared))
		}
	}
	return errors.Join(faults...)
}

func warnOfNamesake(ctx context.Context, op *operation) error {
	taken, err := op.model.ApplicationNameTaken(ctx, op.text("name"))
	if taken {
		op.warnTaken(op.model.UUID + ":" + op.text("name"))
	}
	return err
}

// charmToCheck returns nil if the plan does not tell the charm yet.
func charmToCheck(ctx context.Context, op *operation, live *client.Application) (*client.Charm, error) {
	if live != nil && !refreshesCharm(op) {
		return op.model.CharmOf(ctx, live)
	}
	if !op.Config.At("charm").Known() || !op.Config.At("constraints").Known() {
		return nil, nil
	}
	spec := charmSpec(op)
	if live != nil {
		spec.Arch = live.Arch
	} else if spec.Base == "" { // the machines decide it
		if !op.Config.At("machines").Known() || !op.Config.At("placement").Known() {
			return nil, nil
		}
		var err error
		if spec.Base, err = op.model.BaseOfPlacement(ctx, layoutOf(op.Config).Placement); err != nil {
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
	release, err := op.model.Resolve(ctx, spec)
	if err != nil {
		return nil, err
	}
	return op.model.Describe(ctx, release)
}

func describeCharm(declared *client.Charm) string { return fmt.Sprintf("charm %q", declared.Name) }

func checkOptions(op *operation, declared *client.Charm) error {
	known := slices.Collect(maps.Keys(declared.Options))
	if op.model.Kubernetes() {
		known = append(known, client.KubernetesOptions...)
	}
	var faults []error
	config := op.Config.At("config")
	for _, key := range config.Keys() {
		value := config.Entries()[key]
		if !slices.Contains(known, key) {
			faults = append(faults, at("config", unknownName(describeCharm(declared), "option", key, known)))
		} else if err := canon.CheckOption(declared.Options[key], value.String()); value.Known() && err != nil {
			faults = append(faults, at("config", fmt.Errorf("option %q: %w", key, err)))
		}
	}
	return errors.Join(faults...)
}

func checkResources(op *operation, declared *client.Charm) error {
	var faults []error
	written := op.Config.At("resources")
	for _, name := range written.Keys() {
		source := written.Entries()[name]
		_, isRevision := client.ResourceRevision(source.String())
		var err error
		switch {
		case !slices.Contains(declared.Resources(), name):
			err = unknownName(describeCharm(declared), "resource", name, declared.Resources())
		case !source.Known():
		case source.Blank():
			err = fmt.Errorf("resource %q is empty; to let it follow the charm, leave it out or make it null", name)
		case isRevision && op.Config.At(charmPath).String() != "":
			err = fmt.Errorf("resource %q: a local charm has no revisions in Charmhub; give a file or an image", name)
		case !isRevision && !declared.IsImage(name) && op.State.At("resource_hashes").Map()[name] == "":
			if _, err = client.HashFile(source.String()); err != nil {
				err = fmt.Errorf("resource %q is neither a revision nor a file: %w", name, err)
			}
		}
		faults = append(faults, at("resources", err))
	}
	return errors.Join(faults...)
}

func checkEndpoints(op *operation, declared *client.Charm) error {
	named := map[string][]string{"endpoint_bindings": slices.Sorted(maps.Keys(bindingsOf(op.Config.At("endpoint_bindings"))))}
	for _, rule := range exposuresOf(op.Config.At("expose")) {
		named["expose"] = canon.List(rule.Endpoints)
	}
	var faults []error
	for path, endpoints := range named {
		for _, endpoint := range endpoints {
			if endpoint != "" && !slices.Contains(declared.Bindable(), endpoint) {
				faults = append(faults, at(path, unknownName(describeCharm(declared), "endpoint", endpoint, declared.Bindable())))
			}
		}
	}
	return errors.Join(faults...)
}

func checkStores(op *operation, declared *client.Charm) error {
	for _, name := range op.Config.At("storage_directives").Keys() {
		if !slices.Contains(declared.Stores(), name) {
			return at("storage_directives", unknownName(describeCharm(declared), "store", name, declared.Stores()))
		}
	}
	return nil
}

func checkSubordinate(op *operation, declared *client.Charm) error {
	if !declared.Subordinate() {
		return nil
	}
	for _, path := range []string{"constraints", "machines", "placement"} {
		if written := op.Config.At(path); written.Known() && !written.Blank() && op.Changes(path) {
			return at(path, fmt.Errorf("%s is a subordinate, whose units live beside another application's: it takes no %s", describeCharm(declared), path))
		}
	}
	return nil
}

func checkModelKind(op *operation, live *client.Application) error {
	if !op.model.Kubernetes() {
		return nil
	}
	for _, path := range []string{"machines", "placement"} {
		if written := op.Config.At(path); written.Known() && !written.Blank() && op.Changes(path) {
			return at(path, errors.New("a Kubernetes model has no machines"))
		}
	}
	config := op.Config.At("config")
	if len(op.Config.At("expose").List()) == 0 || !config.Raw().IsKnown() {
		return nil
	}
	if hostname, named := config.Entries()[client.ExternalHostnameOption]; named && !hostname.Blank() {
		return nil
	}
	_, reset := op.mapChanges("config")
	if live != nil && live.Config[client.ExternalHostnameOption].Value != "" && !slices.Contains(reset, client.ExternalHostnameOption) {
		return nil
	}
	return at("expose", fmt.Errorf("on Kubernetes, Juju exposes an application only if its config sets %q", client.ExternalHostnameOption))
}

func checkSpaces(ctx context.Context, op *operation) error {
	named := map[string][]string{"endpoint_bindings": slices.Sorted(maps.Values(bindingsOf(op.Config.At("endpoint_bindings"))))}
	for _, rule := range exposuresOf(op.Config.At("expose")) {
		named["expose"] = canon.List(rule.Spaces)
	}
	for path, wanted := range named {
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return op.run.notes.has(fact{what: spaceCreated, name: name}) })
		if len(wanted) == 0 || !op.Changes(path) {
			continue
		}
		spaces, err := op.model.SpaceNames(ctx, wanted)
		if client.IsUnanswered(err) {
			return err
		}
		for _, name := range wanted {
			if err == nil && !slices.Contains(spaces, name) { // a cloud without spaces lists none, and is Juju's to judge
				return at(path, unknownName(fmt.Sprintf("model %q", op.model.Name), "space", name, spaces))
			}
		}
	}
	return nil
}

// checkChangeInPlace refuses what this controller cannot do to a deployed application. It is never done by replacement.
func checkChangeInPlace(ctx context.Context, op *operation, live *client.Application, declared *client.Charm) error {
	current, err := op.model.CharmOf(ctx, live)
	if err != nil {
		return err
	}
	switch {
	case !refreshesCharm(op):
	case op.model.Kubernetes() && !current.SameStorage(declared):
		return at("charm", errors.New("the new revision declares other storage, and Juju cannot refresh to that on Kubernetes"))
	case current.Subordinate() != declared.Subordinate():
		return at("charm", errors.New("a refresh cannot turn a subordinate into a principal, or the reverse"))
	case !op.model.Kubernetes() && !declared.RunsOn(live.Charm.Base):
		return at("charm", fmt.Errorf("the new revision does not run on %s, which the application has; "+
			"first change the base on a revision that supports both", live.Charm.Base))
	}
	if !op.Changes("storage_directives") {
		return nil
	}
	if can, err := op.model.KeepsDirectives(ctx); can || err != nil {
		return err
	}
	stores, err := storesToChange(ctx, op)
	if err == nil && slices.ContainsFunc(current.Stores(), func(name string) bool { _, changes := stores[name]; return changes }) {
		return at("storage_directives", client.ErrDirectivesFixed)
	}
	return err
}
