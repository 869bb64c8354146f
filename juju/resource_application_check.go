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
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
)

// checkApplication checks the configuration against the model, and against the charm revision that would be deployed.
func checkApplication(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	var live *client.Application
	var faults []error
	if op.PriorState.IsNull() {
		faults = append(faults, warnIfApplicationExists(ctx, op))
	} else {
		var err error
		if live, err = op.Model.Application(ctx, name); err != nil {
			return err
		}
	}
	if op.Model.Kubernetes() {
		faults = append(faults, checkOnKubernetes(ctx, op, op.Model, live))
	} else {
		faults = append(faults, checkPlacement(ctx, op, live))
	}
	declared, err := charmToCheck(ctx, op, live)
	faults = append(faults, lifecycle.AttributeError("charm", err), checkSpaces(ctx, op), checkPools(ctx, op),
		lifecycle.AttributeError("granted_secrets", op.Model.RequireSecrets(ctx, secretsOnlyIn(op.NewState, op.PriorState))))
	if live != nil {
		faults = append(faults, warnOfLargerStores(ctx, op, live), warnOfUnappliedConstraints(ctx, op, live))
	}
	if declared == nil {
		return errors.Join(faults...)
	}
	op.Meta.Planned.SetCharm(op.Model.UUID, name, lifecycle.PlannedCharm{Changes: true, Metadata: declared})
	hasOptions, err := op.Model.Can(ctx, transport.KubernetesOptions)
	faults = append(faults, err, checkAgainstCharm(ctx, op, declared, op.Model.Kubernetes() && hasOptions))
	if live == nil || refreshesCharm(op) {
		agentVersion, err := op.Model.AgentVersion(ctx)
		faults = append(faults, err, checkCharmFitsModel(op, declared, op.Model.Kubernetes(), agentVersion),
			checkSuccessorsCharm(ctx, op, declared))
	}
	if live != nil {
		faults = append(faults, checkChangeInPlace(ctx, op, live, declared))
	}
	return errors.Join(faults...)
}

// checkApplicationInNewModel checks what does not depend on the contents of the model.
func checkApplicationInNewModel(ctx context.Context, op *lifecycle.Operation, model lifecycle.NewModel) error {
	cloudType, cloudErr := cloudTypeOf(ctx, op, model)
	kubernetes := cloudType == client.KubernetesCloudType
	declared, err := charmInNewModel(ctx, op, model)
	faults := []error{cloudErr, lifecycle.AttributeError("charm", err)}
	if kubernetes {
		faults = append(faults, checkOnKubernetes(ctx, op, model.Former, nil))
	}
	if model.Planned && len(secretIDs(op.Config)) > 0 {
		faults = append(faults, lifecycle.AttributeError("granted_secrets",
			errors.New("this plan creates a new model for the application, and existing secrets will not be in it; refer to "+
				"a juju_secret resource in the new model")))
	}
	if declared != nil {
		hasOptions, err := model.Former.Can(ctx, transport.KubernetesOptions)
		faults = append(faults, err, checkAgainstCharm(ctx, op, declared, (kubernetes || cloudType == "") && hasOptions),
			checkSuccessorsCharm(ctx, op, declared))
	}
	if declared != nil && cloudType != "" {
		faults = append(faults, checkCharmFitsModel(op, declared, kubernetes, ""))
	}
	return errors.Join(faults...)
}

// checkSuccessorsCharm checks that the controller supports the charm of a replacement, before the old application is destroyed.
// Other changes do not need it, because Juju refuses them before anything has changed.
func checkSuccessorsCharm(ctx context.Context, op *lifecycle.Operation, declared *client.Charm) error {
	if !op.Replacing {
		return nil
	}
	return op.RequireEachAtPlan(ctx, "charm", declared.Needs())
}

func warnIfApplicationExists(ctx context.Context, op *lifecycle.Operation) error {
	taken, err := op.Model.ApplicationNameTaken(ctx, op.GetString("name"))
	if taken {
		op.WarnAlreadyExists(op.Model.UUID + ":" + op.GetString("name"))
	}
	return err
}

// placementToCheck lists the known directives that get a unit. Juju never sees any beyond the number of units.
func placementToCheck(op *lifecycle.Operation) []string {
	layout := layoutOf(op.Config)
	if !op.AllKnown("units") {
		return nil
	}
	return layout.Placement[:min(layout.Count, len(layout.Placement))]
}

// checkPlacement finds machines that are missing, or whose base or architecture differs from the application's.
func checkPlacement(ctx context.Context, op *lifecycle.Operation, live *client.Application) error {
	path, directives := "machines", placementToCheck(op)
	if op.Config.At(path).IsEmpty() {
		path = "placement"
	}
	if live != nil {
		if !op.HasChange(layoutPaths...) {
			return nil
		}
		directives = slices.DeleteFunc(directives, func(id string) bool { return slices.Contains(client.Machines(live.Units), id) })
	}
	platforms, err := op.Model.Platforms(ctx, directives)
	faults := []error{checkHosts(ctx, op, path, directives), err}
	base := op.GetString(charmBase)
	// Juju compares architectures only when it picks a charm from Charmhub.
	picksCharm := live == nil && op.Config.At(charmPath).IsEmpty()
	var arch string
	if base != "" {
		arch = canon.ConstraintsArch(op.GetString("constraints"))
	}
	for _, platform := range platforms {
		base, arch = cmp.Or(base, platform.Base), cmp.Or(arch, platform.Arch)
		switch {
		case !canon.BaseEqual(base, platform.Base):
			err = fmt.Errorf("machine %s runs %s, and the application needs %s", platform.Machine, platform.Base, base)
		case picksCharm && platform.Arch != "" && platform.Arch != arch:
			err = fmt.Errorf("machine %s is %s, and the application needs %s", platform.Machine, platform.Arch, arch)
		default:
			continue
		}
		faults = append(faults, lifecycle.AttributeError(path, err))
	}
	return errors.Join(faults...)
}

func checkPools(ctx context.Context, op *lifecycle.Operation) error {
	set, _ := op.MapChanges("storage_directives")
	var pools []string
	for _, directive := range storesOf(set) {
		pools = append(pools, directive.Pool)
	}
	slices.Sort(pools)
	var faults []error
	for _, pool := range slices.Compact(pools) {
		faults = append(faults, lifecycle.AttributeError("storage_directives", checkPool(ctx, op, pool)))
	}
	return errors.Join(faults...)
}

func warnOfLargerStores(ctx context.Context, op *lifecycle.Operation, live *client.Application) error {
	set, _ := op.MapChanges("storage_directives")
	if len(set) == 0 || len(live.Units) == 0 {
		return nil
	}
	current, err := op.Model.Stores(ctx, live.Name)
	wanted := storesOf(set)
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if have := current[name]; have.Count > 0 && wanted[name].SizeMiB > have.SizeMiB {
			op.AddWarning("storage_directives", fmt.Sprintf("Storage %q of %s is not resized", name, op.Subject()),
				fmt.Sprintf("Existing volumes keep their size. Only units that are added later get %s.",
					canon.Size(wanted[name].SizeMiB)))
		}
	}
	return err
}

func checkOnKubernetes(ctx context.Context, op *lifecycle.Operation, model *client.Model, live *client.Application) error {
	hasOptions, err := model.Can(ctx, transport.KubernetesOptions)
	faults := []error{err}
	if hasOptions {
		faults = append(faults, checkExternalHostname(op, live))
	}
	for _, path := range []string{"machines", "placement"} {
		if written := op.Config.At(path); written.IsWhollyKnown() && !written.IsEmpty() && op.HasChange(path) {
			faults = append(faults, lifecycle.AttributeError(path, errNoMachines))
		}
	}
	return errors.Join(faults...)
}

func checkExternalHostname(op *lifecycle.Operation, live *client.Application) error {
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
		named["expose"] = append(named["expose"], canon.List(rule.Spaces)...)
	}
	var faults []error
	for path, wanted := range named {
		wanted = slices.DeleteFunc(wanted, func(name string) bool { return name == "" })
		if len(wanted) == 0 || !op.HasChange(path) {
			continue
		}
		spaces, err := []string{client.AlphaSpace}, error(nil)
		if !op.Model.Kubernetes() {
			spaces, err = op.Model.SpaceNames(ctx, wanted)
		}
		if client.IsUnanswered(err) {
			faults = append(faults, err)
		}
		for _, name := range slices.Compact(wanted) {
			// A cloud without spaces lists none, and is Juju's to judge.
			if err == nil && !slices.Contains(spaces, name) && !op.PlansToChange(ctx, name, "space") {
				faults = append(faults, lifecycle.AttributeError(path,
					lifecycle.UnknownNameError(fmt.Sprintf("model %q", op.Model.Name), "space", name, spaces)))
			}
		}
	}
	return errors.Join(faults...)
}

// checkChangeInPlace refuses a change that this controller cannot make to a deployed application. The provider never falls back
// to replacing the application, which would lose its data.
func checkChangeInPlace(ctx context.Context, op *lifecycle.Operation, live *client.Application, declared *client.Charm) error {
	current, err := op.Model.CharmOf(ctx, live)
	if err != nil {
		return err
	}
	faults := []error{checkDirectivesCanChange(ctx, op, current)}
	if refreshesCharm(op) {
		faults = append(faults, lifecycle.AttributeError("charm", checkRefresh(op, live, current, declared)),
			lifecycle.AttributeError("charm", op.Model.CheckRefreshSupport(ctx, current, declared)),
			checkRelationsSurvive(ctx, op, declared), checkBaseChange(ctx, op, live))
	}
	return errors.Join(faults...)
}

func checkRefresh(op *lifecycle.Operation, live *client.Application, current, next *client.Charm) error {
	switch {
	case op.Model.Kubernetes() && !current.SameStorage(next):
		return errors.New("the new revision declares different storage, and on Kubernetes Juju cannot refresh to such a revision")
	case current.Subordinate() != next.Subordinate():
		return errors.New("a refresh cannot turn a subordinate into a principal, or the reverse")
	case !op.Model.Kubernetes() && !next.RunsOn(live.Charm.Base):
		return fmt.Errorf("the new revision does not run on %s, which is the application's current base", live.Charm.Base)
	}
	return current.CheckStoresKept(next)
}

func checkDirectivesCanChange(ctx context.Context, op *lifecycle.Operation, current *client.Charm) error {
	if !op.HasChange("storage_directives") {
		return nil
	}
	can, err := op.Model.Can(ctx, transport.ChangeDirectives)
	if err != nil || can && !op.Model.Kubernetes() {
		return err
	}
	stores, err := storesToChange(ctx, op)
	maps.DeleteFunc(stores, func(name string, _ canon.StorageDirective) bool { return !slices.Contains(current.Stores(), name) })
	switch {
	case err != nil, len(stores) == 0:
		return err
	case !can:
		return lifecycle.AttributeError("storage_directives", client.ErrDirectivesFixed)
	}
	live, err := op.Model.Stores(ctx, op.GetString("name"))
	faults := []error{err}
	for name, wanted := range stores {
		if have, exists := live[name]; exists {
			faults = append(faults,
				lifecycle.AttributeError("storage_directives", checkStoreOnKubernetes(ctx, op, name, have, wanted)))
		}
	}
	return errors.Join(faults...)
}

func checkStoreOnKubernetes(ctx context.Context, op *lifecycle.Operation, name string, have, wanted canon.StorageDirective) error {
	from, err := op.Model.StoragePool(ctx, have.Pool)
	if err != nil {
		return err
	}
	to, err := op.Model.StoragePool(ctx, cmp.Or(wanted.Pool, have.Pool))
	resized := cmp.Or(wanted.SizeMiB, have.SizeMiB) != have.SizeMiB || cmp.Or(wanted.Count, have.Count) != have.Count
	switch {
	case err != nil:
		return err
	case from.Provider != to.Provider:
		return fmt.Errorf("on Kubernetes, storage %q cannot move from storage provider %q to %q", name, from.Provider, to.Provider)
	case resized && (from.Provider == "rootfs" || from.Provider == "tmpfs"):
		return fmt.Errorf("on Kubernetes, the size and the count of storage %q cannot change, because its storage provider "+
			"is %s", name, from.Provider)
	}
	return nil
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
