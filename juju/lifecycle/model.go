package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// modelSchema declares both ways to name a model: upstream has `model` before its 1.0, and `model_uuid` since. State holds both.
func modelSchema(onChange string) map[string]*schema.Schema {
	return map[string]*schema.Schema{
		"model": {
			Type: schema.TypeString, Optional: true, Computed: true,
			Description: "The model's name, as `name` or `owner/name`. Set either this or `model_uuid`." + onChange,
		},
		"model_uuid": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: ValidateWith(checkModelUUID),
			Description: "The model's UUID. Set either this or `model`." + onChange,
		},
	}
}

func checkModelUUID(uuid string) error {
	if uuid != "" && !client.IsModelUUID(uuid) {
		return fmt.Errorf("%q is not a model's UUID; to give the model's name, use `model` instead", uuid)
	}
	return nil
}

func requireModel(config shim.Value) error {
	if config.At("model").IsEmpty() && config.At("model_uuid").IsEmpty() {
		return errors.New("model_uuid or model must be set")
	}
	return nil
}

// StoredModelRef returns the UUID of an object's model, or its name if the state has no UUID yet.
var StoredModelRef = NameFrom("model_uuid", "model")

// ModelAttribute returns the attribute by which a configuration names its model.
func ModelAttribute(config shim.Value) string {
	if config.At("model_uuid").IsEmpty() {
		return "model"
	}
	return "model_uuid"
}

// UseModel sets op.Model from a name or a UUID, and fills whichever of model and model_uuid the state lacks.
func (op *Operation) UseModel(ctx context.Context, ref string) error {
	model, err := op.Meta.Controller.Model(ctx, ref)
	if err != nil {
		return err
	}
	op.Model = model
	for path, value := range map[string]string{"model": model.Name, "model_uuid": model.UUID} {
		if current := op.NewState.At(path); !current.IsSet() {
			op.Set(path, value)
		}
	}
	return nil
}

func (op *Operation) useConfiguredModel(ctx context.Context) error {
	if err := requireModel(op.Config); err != nil {
		return err
	}
	path := ModelAttribute(op.Config)
	if err := op.UseModel(ctx, op.Config.At(path).AsString()); err != nil {
		return AttributeError(path, err)
	}
	if name := op.Config.At("model").AsString(); name != "" && !op.Model.GoesBy(name) {
		return AttributeError("model",
			fmt.Errorf("model_uuid is the UUID of model %q, but model is %q; set only one of the two", op.Model.Name, name))
	}
	return nil
}

// ImportInModel splits an import ID whose form starts with "MODEL:", uses that model and returns the other parts.
func (op *Operation) ImportInModel(ctx context.Context, id, form string) ([]string, error) {
	parts, err := SplitID(id, form)
	if err != nil {
		return nil, err
	}
	return parts[1:], op.UseModel(ctx, parts[0])
}

// planModel replaces an object that moves to another model, and ignores a new way of naming the same one.
func (op *Operation) planModel(ctx context.Context) error {
	path := ModelAttribute(op.Config)
	written, stored := op.Config.At(path), StoredModelRef(op.PriorState)
	switch {
	case op.Meta.Planned.ReplacedModels.Has(stored):
		op.ForceNew(path)
		return nil
	case !written.IsWhollyKnown():
		op.planUnknownModel(ctx, path)
		return nil
	}
	same, err := op.isStoredModel(ctx, path)
	switch {
	case err != nil:
		return AttributeError(path, err)
	case !same && op.lostItsModel(ctx):
		return errors.New("its model no longer exists, and the configuration names another model. This happens when the same " +
			"apply has replaced the model through another provider block, which this one cannot see during the plan. In that " +
			"case, apply again to create this resource in the new model")
	case !same:
		op.ForceNew(path)
	case !op.Config.At("model").IsWhollyKnown():
		op.UsePrior("model_uuid")
	default:
		op.UsePrior("model", "model_uuid")
	}
	return nil
}

// modelKind is the Resource.Kind of juju_model.
const modelKind = "model"

// planUnknownModel assumes that a model which is unknown until apply is the stored one, unless the plan destroys that one.
func (op *Operation) planUnknownModel(ctx context.Context, path string) {
	planned, model := &op.Meta.Planned, StoredModelRef(op.PriorState)
	isLost := func() bool { return planned.destroyed.Has(modelKind, model) || planned.replaced.Has(modelKind, model) }
	if planned.CreatesModel.Load() {
		// The object may be moving to that new model. It then no longer refers to the old one, which may be planned later.
		awaitOtherPlan(ctx, func() bool { return planned.kept.Has(modelKind, model) || isLost() })
	}
	if isLost() {
		op.ForceNew(path)
		return
	}
	subject, kind, id := op.Subject(), op.resource.Kind, op.PriorState.At("id").AsString()
	const advice = "To move it to a new model, create that model first with -target, or pass this resource's address to -replace."
	warned := false
	planned.addRule(func(reporter *Operation) bool {
		switch {
		case planned.replaced.Has(kind, id):
			return true
		case isLost():
			reporter.AddError("", "Cannot plan "+subject,
				"The plan destroys the model that it is in, and the model that its configuration names is "+
					"not known until apply. "+advice)
			return true
		case planned.CreatesModel.Load() && !warned:
			warned = true
			reporter.AddWarning("", "The plan assumes that "+subject+" stays in its model",
				"The model that its configuration names is not known until apply. If that turns out to be another model, the "+
					"apply fails before it changes this resource. "+advice)
		}
		return false
	})
}

// lostItsModel reports whether the stored model has gone since the refresh. Terraform would
// reject a replacement that it had not planned, and blame that on a bug in the provider.
func (op *Operation) lostItsModel(ctx context.Context) bool {
	if op.Refreshed() {
		return false
	}
	_, err := op.ModelOf(op.WithCheckLimit(ctx), op.PriorState)
	return client.IsNotFound(err)
}

func (op *Operation) isStoredModel(ctx context.Context, path string) (bool, error) {
	written, stored := op.Config.At(path).AsString(), StoredModelRef(op.PriorState)
	switch {
	case written == op.PriorState.At(path).AsString(), strings.EqualFold(written, stored):
		return true, nil
	case client.IsModelUUID(written) && client.IsModelUUID(stored):
		return false, nil
	case op.Meta.Controller == nil:
		return false, op.Meta.whyNoController()
	}
	var models [2]*client.Model
	for i, ref := range []string{written, stored} {
		var err error
		if models[i], err = op.Meta.Controller.Model(ctx, ref); client.IsNotFound(err) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return models[0] == models[1], nil
}

// mayBeInSameModel reports whether a configuration may name the model of a stored object. It compares text and makes no call.
func mayBeInSameModel(config, stored shim.Value) bool {
	path := ModelAttribute(config)
	written := config.At(path).AsString()
	if written == "" {
		return !config.At(path).IsWhollyKnown()
	}
	// Until it is read, upstream's state has only the name or only the UUID.
	counterpart := "model"
	if client.IsModelUUID(written) {
		counterpart = "model_uuid"
	}
	if stored.At(counterpart).IsEmpty() {
		return true
	}
	return written == stored.At("model_uuid").AsString() || withoutOwner(written) == withoutOwner(stored.At("model").AsString())
}

// withoutOwner turns "owner/name" into "name".
func withoutOwner(model string) string { return model[strings.LastIndex(model, "/")+1:] }

// ModelOf finds the model that a stored object is in or, for a juju_model, the model that it stands for.
func (op *Operation) ModelOf(ctx context.Context, stored shim.Value) (*client.Model, error) {
	if op.Meta.Controller == nil {
		return nil, op.Meta.whyNoController()
	}
	if op.resource.InModel {
		return op.Meta.Controller.Model(ctx, StoredModelRef(stored))
	}
	id := stored.At("id").AsString()
	if token, unconfirmed := client.ParseIdempotencyToken(id); unconfirmed && !op.Importing {
		return op.Meta.Controller.ModelByToken(ctx, stored.At("name").AsString(), token)
	}
	return op.Meta.Controller.Model(ctx, id)
}

// awaitConfiguredModel is useConfiguredModel for a Create. Terraform does not know that a model which is named by a
// plain string comes first, so this waits for a juju_model of that name to be made, settings and all.
func awaitConfiguredModel(ctx context.Context, op *Operation) error {
	err := op.useConfiguredModel(ctx)
	if ModelAttribute(op.Config) == "model_uuid" {
		return err
	}
	if client.IsNotFound(err) {
		return BlockedIfMissing(fmt.Errorf("%w. If this configuration creates it, refer to its juju_model, so that Terraform "+
			"creates the model first", err))
	}
	if err != nil {
		return err
	}
	done, err := op.Meta.recreates.takeTurn(ctx, modelKind, op.Model.Name)
	if err == nil {
		done()
	}
	return err
}
