package juju

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// Upstream's plans name a model by `model` before 1.0 and by `model_uuid` since. State holds both.

func modelAttributes(ofResource bool) attributes {
	moving := ""
	if ofResource {
		moving = " Naming another model replaces the resource."
	}
	return attributes{
		"model": text("The model, as `name` or `owner/name`. Set this or `model_uuid`."+moving, optional, computed),
		"model_uuid": text("The model's UUID. Set this or `model`."+moving, optional, computed, checkedBy(func(uuid string) error {
			if uuid != "" && !client.IsModelUUID(uuid) {
				return fmt.Errorf("%q is not a model's UUID; a name goes in `model`", uuid)
			}
			return nil
		})),
	}
}

func requireModel(config shim.Value) error {
	if config.At("model").Blank() && config.At("model_uuid").Blank() {
		return errors.New("model_uuid or model must be set")
	}
	return nil
}

// storedModel returns the UUID of an object's model, or its name if the state is older than that.
var storedModel = nameAt("model_uuid", "model")

// writtenModel returns the attribute by which a config names its model.
func writtenModel(config shim.Value) string {
	if config.At("model_uuid").Blank() {
		return "model"
	}
	return "model_uuid"
}

// enterModel finds the operation's model, and completes the state's record of it.
func (op *operation) enterModel(ctx context.Context, ref string) error {
	model, err := op.run.controller.Model(ctx, ref)
	if err != nil {
		return err
	}
	op.model = model
	for path, value := range map[string]string{"model": model.Name, "model_uuid": model.UUID} {
		if current := op.State.At(path); !current.Known() || current.Null() {
			op.Set(path, value)
		}
	}
	return nil
}

func (op *operation) enterWrittenModel(ctx context.Context) error {
	if err := requireModel(op.Config); err != nil {
		return err
	}
	path := writtenModel(op.Config)
	if err := op.enterModel(ctx, op.Config.At(path).String()); err != nil {
		return at(path, err)
	}
	if name := op.Config.At("model").String(); name != "" && !op.model.GoesBy(name) {
		return at("model", fmt.Errorf("model_uuid is that of model %q, not of %q; set only one of the two", op.model.Name, name))
	}
	return nil
}

// importInModel splits an import ID whose form starts with "MODEL:", enters that model and returns the other parts.
func (op *operation) importInModel(ctx context.Context, id, form string) ([]string, error) {
	parts, err := splitID(id, form)
	if err != nil {
		return nil, err
	}
	return parts[1:], op.enterModel(ctx, parts[0])
}

// planModel replaces an object that moves to another model, and ignores a new way of naming the same one.
func (op *operation) planModel(ctx context.Context) error {
	path := writtenModel(op.Config)
	written, stored := op.Config.At(path), storedModel(op.Prior)
	switch {
	case op.run.notes.has(fact{what: modelReplaced, model: stored}):
		op.Replace(path)
		return nil
	case !written.Known():
		// Unless a model is being made, the value is merely late, as that of a data source
		// with depends_on is. Should it differ after all, Terraform stops before any change.
		if op.run.notes.has(fact{what: modelCreated}) {
			op.Warn(path, "The plan takes "+op.subject()+" to be moving", "Its model is not known until apply, and the plan creates a model. "+
				"If it is to stay where it is, apply the new model first, with -target.")
			op.Replace(path)
		}
		return nil
	}
	same, err := op.isStoredModel(ctx, path)
	switch {
	case err != nil:
		return at(path, err)
	case !same:
		op.Replace(path)
	case !op.Config.At("model").Known():
		op.Keep("model_uuid")
	default:
		op.Keep("model", "model_uuid")
	}
	return nil
}

func (op *operation) isStoredModel(ctx context.Context, path string) (bool, error) {
	written, stored := op.Config.At(path).String(), storedModel(op.Prior)
	switch {
	case written == op.Prior.At(path).String(), strings.EqualFold(written, stored):
		return true, nil
	case client.IsModelUUID(written) && client.IsModelUUID(stored):
		return false, nil
	case op.run.controller == nil:
		return false, errSettingsUnknown
	}
	var models [2]*client.Model
	for i, ref := range []string{written, stored} {
		var err error
		if models[i], err = op.run.controller.Model(ctx, ref); client.IsNotFound(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return models[0] == models[1], nil
}

// inSameModel reports whether a config names the model of a stored object, or may do so for all that their text tells.
func inSameModel(config, stored shim.Value) bool {
	path := writtenModel(config)
	written := config.At(path).String()
	if written == "" {
		return !config.At(path).Known()
	}
	// Until it is read, upstream's state has only the name or only the UUID.
	if isUUID := client.IsModelUUID(written); isUUID && stored.At("model_uuid").Blank() || !isUUID && stored.At("model").Blank() {
		return true
	}
	bare := func(name string) string { return name[strings.LastIndex(name, "/")+1:] }
	return written == stored.At("model_uuid").String() || bare(written) == bare(stored.At("model").String())
}
