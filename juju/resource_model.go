package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_model"] = resourceModel }

func resourceModel() *resource {
	schema := attributes{
		"name": text("The model's name.", required, replaces, checkedBy(canon.ModelName)),
		"cloud": blockList("Where the model runs. Naming another cloud or region replaces it; leaving the block out never does.", attributes{
			"name":   text("The cloud's name.", required),
			"region": text("The region. The default is the cloud's first.", optional, computed),
		}, atMostOne),
		"credential":        text("The name of one of the user's credentials for the cloud. The default is the user's only one.", optional, computed),
		"config":            textMap("Model config. Keys that the plan has never named are left alone.", optional),
		"constraints":       text("Default constraints for the model's machines. A plan that has never set any leaves them alone.", optional, canonical(canon.Constraints, canon.ConstraintsEqual)),
		"annotations":       textMap("Annotations on the model. Keys that the plan has never named are left alone.", optional),
		"target_controller": text("Not supported: it must be unset.", optional),
		"type":              text("`iaas` on machines, or `caas` on Kubernetes.", computed),
		"uuid":              text("The model's UUID.", computed),
	}
	maps.Copy(schema, removalAttributes("model"))
	return &resource{
		Kind: "model", Name: nameAt("name"), Unique: true, Schema: schema,
		Description: "A model: a workspace for applications on one cloud. Destroying it destroys everything in it.",
		Validate:    validateModel, Plan: planModel, Check: checkModel,
		Storage: func(ctx context.Context, op *operation, _ shim.Value) ([]string, error) {
			return storageWhere(ctx, op.model, func(client.StorageInstance) bool { return true })
		},
		Replaced: func(_ context.Context, op *operation, stored shim.Value) {
			op.run.notes.add(fact{what: modelReplaced, model: stored.At("id").String()})
		},
		Create: createModel, Read: readModel, Update: updateModel, Delete: deleteModel,
		Import: func(_ context.Context, op *operation, id string) error {
			op.setID(strings.TrimSpace(id))
			return nil
		},
	}
}

func validateModel(op *operation) error {
	if !op.Config.At("target_controller").Blank() {
		return at("target_controller", errors.New("target_controller is for JAAS, and is not supported"))
	}
	return validateAnnotations(op.Config)
}

func planModel(ctx context.Context, op *operation) error {
	if op.Prior.Null() {
		op.run.notes.add(fact{what: modelCreated})
		if op.Config.At("credential").Blank() {
			op.Set("credential", shim.Unknown)
		}
		return nil
	}
	op.keepIf("credential", func(written, stored string) bool { return written == "" || sameCredential(written, stored) })
	op.planAnnotations()
	op.planMap("config", mapRules{equal: canon.ModelConfigTextEqual, live: func() map[string]liveValue {
		model, err := op.storedModelAtPlan(ctx, op.Prior)
		if err != nil {
			return nil
		}
		live, _ := modelConfigValues(ctx, model) // without them, the plan sets the values again
		return live
	}})
	return planModelCloud(ctx, op)
}

// sameCredential also takes the "cloud/owner/name" that old releases of upstream stored.
func sameCredential(a, b string) bool {
	short := func(name string) string { return name[strings.LastIndex(name, "/")+1:] }
	return a == b || (!strings.Contains(a, "/") || !strings.Contains(b, "/")) && short(a) == short(b)
}

func planModelCloud(ctx context.Context, op *operation) error {
	if op.Config.At("cloud").Blank() {
		op.Keep("cloud")
		return nil
	}
	if !op.Config.At("cloud").Known() {
		// A late value is seldom another cloud, and if it is, Terraform stops before any change.
		return nil
	}
	cloud, region := op.Prior.At("cloud.0.name").String(), op.Prior.At("cloud.0.region").String()
	wantedRegion := op.Config.At("cloud.0.region").String()
	if cloud == "" || region == "" && wantedRegion != "" {
		model, err := op.storedModelAtPlan(ctx, op.Prior)
		if err != nil {
			return at("cloud", err)
		}
		details, err := model.Details(ctx)
		if err != nil {
			return at("cloud", err)
		}
		cloud, region = details.Cloud, details.Region
	}
	switch {
	case op.Config.At("cloud.0.name").String() != cloud, wantedRegion != "" && !strings.EqualFold(wantedRegion, region):
		op.Replace("cloud")
	case wantedRegion == "" || !op.Prior.At("cloud.0.region").Blank():
		op.Set("cloud.0.region", region)
	}
	return nil
}

// fixedModelConfig lists the keys that Juju takes only when a model is made.
var fixedModelConfig = []string{"charmhub-url", "firewall-mode"}

func checkModel(ctx context.Context, op *operation) error {
	if op.Prior.Null() {
		if !op.State.At("name").Known() {
			return nil
		}
		namesake, err := op.run.controller.OwnModel(ctx, op.text("name"))
		if namesake != nil {
			op.warnTaken(namesake.UUID)
		}
		return err
	}
	set, _ := op.mapChanges("config")
	for _, key := range fixedModelConfig {
		written, changes := set[key]
		if !changes {
			continue
		}
		model, err := op.storedModelAtPlan(ctx, op.Prior)
		if err != nil {
			return err
		}
		live, err := model.Config(ctx)
		if err != nil {
			return err
		}
		if !live[key].Holds(written) {
			return at("config", fmt.Errorf("%q cannot change once a model exists; it is %q", key, live[key].Text()))
		}
	}
	return nil
}

func createModel(ctx context.Context, op *operation) error {
	spec := client.ModelSpec{
		Name: op.text("name"), Cloud: op.text("cloud.0.name"), Region: op.text("cloud.0.region"),
		Credential: op.text("credential"), Config: op.State.At("config").Map(), Token: client.NewIdempotencyToken(),
	}
	model, details, err := op.run.controller.CreateModel(ctx, spec)
	if err != nil {
		return op.created(err, string(spec.Token))
	}
	op.setID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("type", model.Type)
	op.Fill("credential", details.Credential)
	op.Fill("cloud.0.region", details.Region)
	op.unmark(ctx, spec.Token, func(ctx context.Context) error { return model.RemoveToken(ctx, spec.Config) })
	return op.perform(ctx, modelSettingSteps(op))
}

// ownModel finds the model that a juju_model stands for.
func (op *operation) ownModel(ctx context.Context, object shim.Value) (*client.Model, error) {
	id := object.At("id").String()
	if mark, unconfirmed := client.ParseIdempotencyToken(id); unconfirmed && !op.importing {
		return op.run.controller.ModelByToken(ctx, object.At("name").String(), mark)
	}
	return op.run.controller.Model(ctx, id)
}

func (op *operation) onOwnModel(path string, do func(context.Context, *client.Model) error) step {
	return on(path, func(ctx context.Context) error {
		model, err := op.ownModel(ctx, op.State)
		if err != nil {
			return err
		}
		return do(ctx, model)
	})
}

func modelSettingSteps(op *operation) []step {
	return []step{
		op.onOwnModel("constraints", func(ctx context.Context, model *client.Model) error {
			return model.SetConstraints(ctx, op.text("constraints"))
		}),
		op.onOwnModel("annotations", func(ctx context.Context, model *client.Model) error {
			set, remove := op.mapChanges("annotations")
			return model.ChangeAnnotations(ctx, set, remove)
		}),
	}
}

func updateModel(op *operation) []step {
	return append([]step{
		op.onOwnModel("cloud", func(ctx context.Context, model *client.Model) error {
			details, err := model.Details(ctx)
			op.Fill("cloud.0.region", details.Region)
			return err
		}),
		op.onOwnModel("credential", func(ctx context.Context, model *client.Model) error {
			return model.SetCredential(ctx, op.text("credential"))
		}),
		op.onOwnModel("config", func(ctx context.Context, model *client.Model) error {
			set, reset := op.mapChanges("config")
			return model.ChangeConfig(ctx, set, slices.DeleteFunc(reset, func(key string) bool { return slices.Contains(fixedModelConfig, key) }))
		}),
	}, modelSettingSteps(op)...)
}

func readModel(ctx context.Context, op *operation) error {
	model, err := op.ownModel(ctx, op.State)
	if err != nil {
		return err
	}
	model.ReadAhead(ctx)
	var (
		constraints string
		config      map[string]liveValue
		annotations map[string]string
		settings    errgroup.Group
	)
	if op.tracks("constraints") {
		settings.Go(func() (err error) { constraints, err = model.Constraints(ctx); return err })
	}
	if op.tracks("config") {
		settings.Go(func() (err error) { config, err = modelConfigValues(ctx, model); return err })
	}
	if op.tracks("annotations") {
		settings.Go(func() (err error) { annotations, err = model.Annotations(ctx); return err })
	}
	details, err := model.Details(ctx)
	settingsErr := settings.Wait()
	if err != nil {
		return err
	}
	if err := op.noteLife(details.Dying); err != nil || details.Dying {
		return err
	}
	if settingsErr != nil {
		return settingsErr
	}
	storeModel(op, model, details)
	if !canon.ConstraintsEqual(op.text("constraints"), constraints) {
		op.Set("constraints", constraints)
	}
	op.readMap("config", withHiddenModelConfig(config, op.State.At("config")))
	op.readMap("annotations", annotationValues(annotations, op.State.At("annotations")))
	return nil
}

func storeModel(op *operation, model *client.Model, details client.ModelDetails) {
	op.setID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("name", model.Name)
	op.Set("type", model.Type)
	if !sameCredential(op.text("credential"), details.Credential) {
		op.Set("credential", details.Credential)
	}
	if op.tracks("cloud") && (op.text("cloud.0.name") != details.Cloud || !strings.EqualFold(op.text("cloud.0.region"), details.Region)) {
		op.Set("cloud", []shim.Object{{"name": details.Cloud, "region": details.Region}})
	}
}

func modelConfigValues(ctx context.Context, model *client.Model) (map[string]liveValue, error) {
	settings, err := model.Config(ctx)
	live := make(map[string]liveValue, len(settings))
	for key, setting := range settings {
		live[key] = liveValue{Text: setting.Text(), Holds: setting.Holds, Chosen: setting.Chosen()}
	}
	return live, err
}

// withHiddenModelConfig trusts the state for the one key that Juju never shows, and for empty values that it drops.
func withHiddenModelConfig(live map[string]liveValue, stored shim.Value) map[string]liveValue {
	for key, value := range stored.Map() {
		if _, shown := live[key]; !shown && (key == "authorized-keys" || value == "") {
			live[key] = liveValue{Text: value}
		}
	}
	return live
}

func deleteModel(ctx context.Context, op *operation) error {
	model, err := op.ownModel(ctx, op.State)
	if err != nil {
		return err
	}
	return op.adviseForce(model.Destroy(ctx, op.removal()))
}
