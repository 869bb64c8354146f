package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
)

// validateModelConfigKeys refuses a setting that is given both as an attribute and in config, where each would undo the other.
func validateModelConfigKeys(op *lifecycle.Operation) error {
	var faults []error
	for _, attribute := range []string{"agent_version", "secret_backend"} {
		key := strings.ReplaceAll(attribute, "_", "-")
		if _, inConfig := op.Config.At("config").Map()[key]; inConfig && op.Config.At(attribute).AsString() != "" {
			faults = append(faults, lifecycle.AttributeError(attribute,
				fmt.Errorf("config has the key %q, which is the same setting; set only %s", key, attribute)))
		}
	}
	return errors.Join(faults...)
}

func checkModel(ctx context.Context, op *lifecycle.Operation) error {
	faults := []error{checkModelSupport(ctx, op), checkAgentVersion(ctx, op), checkModelSecretBackend(ctx, op)}
	if !op.PriorState.IsNull() {
		return errors.Join(append(faults, checkFixedModelConfig(ctx, op), warnOfUnappliedModelConstraints(ctx, op))...)
	}
	faults = append(faults, warnIfModelExists(ctx, op), checkNewModelConfig(op))
	if op.Replacing { // in any other case Juju's own refusal comes before anything has changed
		faults = append(faults, checkModelCloud(ctx, op), checkModelCredential(ctx, op), checkTargetController(ctx, op))
	}
	return errors.Join(faults...)
}

// checkModelSupport refuses new settings that the controller lacks.
func checkModelSupport(ctx context.Context, op *lifecycle.Operation) error {
	login, err := op.Meta.Controller.Login(ctx)
	if err != nil {
		return err
	}
	set, _ := op.MapChanges("config")
	faults := []error{lifecycle.AttributeError("config", client.CheckModelConfig(login, set))}
	if op.NewState.At("keep_storage").AsBool() && op.HasChange("keep_storage") {
		faults = append(faults, lifecycle.AttributeError("keep_storage", login.Require(transport.KeepModelStorage)))
	}
	return errors.Join(faults...)
}

func warnIfModelExists(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At("name").IsWhollyKnown() {
		return nil
	}
	existing, err := op.Meta.Controller.OwnModel(ctx, op.GetString("name"))
	if existing != nil {
		op.WarnAlreadyExists(existing.UUID)
	}
	return err
}

func checkNewModelConfig(op *lifecycle.Operation) error {
	var faults []error
	config := op.Config.At("config").Map()
	for _, key := range slices.Sorted(maps.Keys(config)) {
		var err error
		switch {
		case key == "name", key == "uuid":
			err = fmt.Errorf("%q is set by Juju, and cannot be set in config", key)
		case op.Replacing:
			err = canon.CheckModelConfig(key, config[key])
		}
		faults = append(faults, lifecycle.AttributeError("config", err))
	}
	return errors.Join(faults...)
}

func checkModelCloud(ctx context.Context, op *lifecycle.Operation) error {
	name, region := op.Config.At("cloud.0.name").AsString(), op.Config.At("cloud.0.region").AsString()
	if name == "" {
		return nil
	}
	cloud, err := op.Meta.Controller.Cloud(ctx, name)
	var regions []string
	for _, region := range cloud.Regions {
		regions = append(regions, region.Name)
	}
	switch {
	case client.IsNotFound(err):
		err = fmt.Errorf("the controller has no cloud %q that this user may use", name)
	case err != nil, region == "", slices.ContainsFunc(regions, func(have string) bool { return strings.EqualFold(have, region) }):
		return err
	default:
		err = lifecycle.UnknownNameError(fmt.Sprintf("cloud %q", name), "region", region, regions)
	}
	if op.PlansToChange(ctx, name, "cloud", "Kubernetes cloud") {
		return nil
	}
	return lifecycle.AttributeError("cloud", lifecycle.MissingError(err))
}

func checkModelCredential(ctx context.Context, op *lifecycle.Operation) error {
	cloud, name := op.Config.At("cloud.0.name").AsString(), op.Config.At("credential").AsString()
	if cloud == "" || name == "" || strings.Contains(name, "/") { // "cloud/owner/name" may be another user's
		return nil
	}
	known, err := op.Meta.Controller.CredentialNames(ctx, cloud)
	// A juju_kubernetes_cloud brings its own credential.
	if err != nil || slices.Contains(known, name) || op.PlansToChange(ctx, name, "credential") ||
		op.PlansToChange(ctx, cloud, "Kubernetes cloud") {
		return err
	}
	return lifecycle.AttributeError("credential",
		lifecycle.MissingError(lifecycle.UnknownNameError(fmt.Sprintf("cloud %q", cloud), "credential", name, known)))
}

func checkFixedModelConfig(ctx context.Context, op *lifecycle.Operation) error {
	set, _ := op.MapChanges("config")
	maps.DeleteFunc(set, func(key, _ string) bool { return !slices.Contains(fixedModelConfig, key) })
	if len(set) == 0 {
		return nil
	}
	model, err := op.ModelOf(ctx, op.PriorState)
	if err != nil {
		return err
	}
	live, err := model.Config(ctx)
	if err != nil {
		return err
	}
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(set)) {
		if !live[key].Holds(set[key]) {
			faults = append(faults, lifecycle.AttributeError("config",
				fmt.Errorf("%q cannot change once a model exists; its current value is %q", key, live[key].Text())))
		}
	}
	return errors.Join(faults...)
}

// cloudTypeOf returns the type of the cloud that a model is planned on, or "" if the plan does not tell.
func cloudTypeOf(ctx context.Context, op *lifecycle.Operation, model lifecycle.NewModel) (string, error) {
	if !model.Planned || model.Config.At("cloud.0.name").AsString() == "" {
		return "", nil
	}
	cloud, err := op.Meta.Controller.Cloud(ctx, model.Config.At("cloud.0.name").AsString())
	return cloud.Type, err
}
