package juju

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

const modelTypeDescription = "The type of the model: `iaas` for a machine model, or `caas` for a Kubernetes model."

func resourceModel() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "model", Name: lifecycle.NameFrom("name"), UniqueName: true, Target: modelTarget,

		Identity: "id", List: listModels(), NotGenerated: []string{"agent_version"},
	}
	return r.Define(&schema.Resource{
		Description: "A model: a workspace for applications on one cloud. Destroying it destroys everything in it.",

		CreateWithoutTimeout: r.Create(resourceModelCreate),
		ReadWithoutTimeout:   r.Read(resourceModelRead),
		UpdateWithoutTimeout: r.Update(resourceModelUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceModelDelete),
		Importer:             r.Importer(resourceModelImport),

		ValidateRawResourceConfigFuncs: r.Validate(lifecycle.ValidateAnnotations, validateModelConfigKeys),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan: []lifecycle.Func{
				planTargetController, planModel, planAgentVersion, planModelSecretBackend, lifecycle.PlanAnnotations,
				lifecycle.RequiresFor("constraints", client.ConstraintsNeed),
			},
			OnReplace: recordReplacedModel,
			Check:     checkModel,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ModelName),
				Description:      "The model's name. A change replaces the resource.",
			},
			"cloud": {
				Type:     schema.TypeList,
				Optional: true,
				MaxItems: 1,
				Description: "The cloud and region that host the model. Naming another cloud or region replaces the model, " +
					"but removing the block from the configuration does not.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"name": {
						Type:        schema.TypeString,
						Required:    true,
						Description: "The cloud's name.",
					},
					"region": {
						Type:        schema.TypeString,
						Optional:    true,
						Computed:    true,
						Description: "The region. The default is the cloud's first region.",
					},
				}},
			},
			"credential": {
				Type:     schema.TypeString,
				Optional: true,
				Computed: true,
				Description: "The name of the credential to use, from among those that the provider's user has for the " +
					"cloud. It is optional if there is only one.",
			},
			"config": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "Model config, as set by `juju model-config`. If you remove a key, it is reset to its default. " +
					"Keys that your configuration has never set are left as they are.",
			},
			"constraints": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Constraints),
				StateFunc:        lifecycle.CanonicalForm(canon.Constraints),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.ConstraintsEqual),
				Description: "Default constraints for the model's machines or pods, such as `mem=4G`. If your configuration has " +
					"never set this attribute, the model's constraints are left as they are.",
			},
			"annotations": {
				Type:        schema.TypeMap,
				Optional:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "Annotations on the model. Keys that your configuration has never set are left as they are.",
			},
			"agent_version": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.AgentVersion),
				Description: "The version of Juju that the model's agents run, such as `3.6.12`. Raising it upgrades the " +
					"model and waits for the agents. It cannot be lowered, or be higher than the controller's version. If it " +
					"is not set, the provider never upgrades the model.",
			},
			"secret_backend": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "The name of the secret backend that stores the content of the model's secrets, such as the " +
					"`name` of a `juju_secret_backend`. If you remove this attribute, the model goes back to the default " +
					"backend. If your configuration has never set it, the model's backend is left as it is.",
			},
			"target_controller": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "For JAAS only: the controller that hosts the model. By default, JAAS chooses one. Naming " +
					"another controller replaces the model, but removing the attribute from the configuration does not. The " +
					"value is not read back from JAAS, so migrating the model plans no change.",
			},
			"type": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: modelTypeDescription,
			},
			"uuid": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The model's UUID.",
			},
			"allow_data_loss": lifecycle.AllowDataLossSchema(r.Kind),
			"keep_storage":    lifecycle.KeepStorageSchema(r.Kind),
			"force_destroy":   lifecycle.ForceDestroySchema(r.Kind),
			"force_no_wait":   lifecycle.ForceNoWaitSchema(),
		},
	})
}

func resourceModelCreate(ctx context.Context, op *lifecycle.Operation) error {
	spec := client.ModelSpec{
		Name: op.GetString("name"), Cloud: op.GetString("cloud.0.name"), Region: op.GetString("cloud.0.region"),
		Credential: op.GetString("credential"), Config: op.NewState.At("config").Map(), Token: client.NewIdempotencyToken(),
		Controller: op.GetString("target_controller"), AgentVersion: op.GetString("agent_version"),
	}
	if err := requireSecretBackend(ctx, op); err != nil {
		return lifecycle.BlockedIfMissing(err)
	}
	model, details, err := op.Meta.Controller.CreateModel(ctx, spec)
	if err != nil {
		return op.SetIDIfMayExist(lifecycle.BlockedIfMissing(err), string(spec.Token))
	}
	op.SetID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("type", model.Type)
	op.SetIfUnknown("credential", details.Credential)
	op.SetIfUnknown("agent_version", details.AgentVersion)
	op.SetIfUnknown("cloud.0.region", details.Region)
	op.RemoveToken(ctx, spec.Token, func(ctx context.Context) error { return model.RemoveToken(ctx, spec.Config) })
	setBackendFromConfig := func(ctx context.Context, _ *lifecycle.Operation) error {
		if backend := spec.Config[client.SecretBackendKey]; backend != "" {
			return model.SetSecretBackend(ctx, backend)
		}
		return nil
	}
	return op.RunSteps(ctx, append(modelSettingSteps(), lifecycle.UpdateStep(setBackendFromConfig)))
}

func resourceModelRead(ctx context.Context, op *lifecycle.Operation) error {
	model, err := op.ModelOf(ctx, op.NewState)
	if err != nil {
		return err
	}
	model.ReadAhead(ctx)
	var (
		constraints string
		backend     string
		config      map[string]lifecycle.RemoteValue
		annotations map[string]string
		settings    errgroup.Group
	)
	if op.Manages("constraints") {
		settings.Go(func() (err error) { constraints, err = model.Constraints(ctx); return err })
	}
	if op.Manages("config") {
		settings.Go(func() (err error) { config, err = modelConfigValues(ctx, model); return err })
	}
	if op.Manages("annotations") {
		settings.Go(func() (err error) { annotations, err = model.Annotations(ctx); return err })
	}
	if op.Manages("secret_backend") {
		settings.Go(func() (err error) { backend, err = model.SecretBackend(ctx); return err })
	}
	details, err := model.Details(ctx)
	settingsErr := settings.Wait()
	if err != nil {
		return err
	}
	if err := op.HandleDying(details.Dying); err != nil || details.Dying {
		return err
	}
	if settingsErr != nil {
		return settingsErr
	}
	storeModel(op, model, details)
	storeModelSecretBackend(op, model, backend)
	if !canon.ConstraintsEqual(op.GetString("constraints"), constraints) {
		op.Set("constraints", constraints)
	}
	op.ReadMap("config", withHiddenModelConfig(config, op.NewState.At("config")))
	op.ReadMap("annotations", lifecycle.AnnotationValues(annotations, op.NewState.At("annotations")))
	return nil
}

func resourceModelUpdate() []lifecycle.Step {
	return append([]lifecycle.Step{
		lifecycle.StateOnly("target_controller", "allow_data_loss", "keep_storage", "force_destroy", "force_no_wait"),
		modelStep(readModelRegion, "cloud"),
		modelStep(updateModelCredential, "credential"),
		modelStep(updateModelConfig, "config"),
		modelStep(upgradeModel, "agent_version"),
	}, modelSettingSteps()...)
}

func resourceModelDelete(ctx context.Context, op *lifecycle.Operation) error {
	model, err := op.ModelOf(ctx, op.NewState)
	if err != nil {
		return err
	}
	return op.AdviseForce(model.Destroy(ctx, op.Removal()))
}

func resourceModelImport(_ context.Context, op *lifecycle.Operation, id string) error {
	op.SetID(strings.TrimSpace(id))
	return nil
}

// fixedModelConfig lists the keys that Juju takes only when a model is made.
var fixedModelConfig = []string{"charmhub-url", "firewall-mode", "name", "type", "uuid", "agent-version"}

// modelSettingSteps are those that both Create and Update run.
func modelSettingSteps() []lifecycle.Step {
	return []lifecycle.Step{
		modelStep(updateModelConstraints, "constraints"),
		modelStep(updateModelAnnotations, "annotations"),
		modelStep(updateModelSecretBackend, "secret_backend"),
	}
}

// modelStep gives a step the model that the resource stands for.
func modelStep(apply func(context.Context, *lifecycle.Operation, *client.Model) error, attribute string) lifecycle.Step {
	return lifecycle.UpdateStep(func(ctx context.Context, op *lifecycle.Operation) error {
		model, err := op.ModelOf(ctx, op.NewState)
		if err != nil {
			return err
		}
		return apply(ctx, op, model)
	}, attribute)
}

// readModelRegion completes a cloud block that was added to the configuration without a region.
func readModelRegion(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	details, err := model.Details(ctx)
	op.SetIfUnknown("cloud.0.region", details.Region)
	return err
}

func updateModelCredential(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	return model.SetCredential(ctx, op.GetString("credential"))
}

func updateModelConfig(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	set, reset := op.MapChanges("config")
	// An import stores secret_backend too, so only the configuration tells whether that attribute has taken the key's place.
	backendIsAttribute := op.GetString("secret_backend") != "" && !op.Config.At("secret_backend").IsEmpty()
	return model.ChangeConfig(ctx, set, slices.DeleteFunc(reset, func(key string) bool {
		return slices.Contains(fixedModelConfig, key) || op.NewState.At("config").Map()[canon.ModelConfigSynonym(key)] != "" ||
			key == client.SecretBackendKey && backendIsAttribute
	}))
}

func updateModelConstraints(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	return model.SetConstraints(ctx, op.GetString("constraints"))
}

func updateModelAnnotations(ctx context.Context, op *lifecycle.Operation, model *client.Model) error {
	set, remove := op.MapChanges("annotations")
	return model.ChangeAnnotations(ctx, set, remove)
}

func storeModel(op *lifecycle.Operation, model *client.Model, details client.ModelDetails) {
	op.SetID(model.UUID)
	op.Set("uuid", model.UUID)
	op.Set("name", model.Name)
	op.Set("type", model.Type)
	if !sameCredential(op.GetString("credential"), details.Credential) {
		op.Set("credential", details.Credential)
	}
	if !canon.AgentVersionSatisfied(op.GetString("agent_version"), details.AgentVersion) {
		op.Set("agent_version", details.AgentVersion)
	}
	sameCloud := op.GetString("cloud.0.name") == details.Cloud && strings.EqualFold(op.GetString("cloud.0.region"), details.Region)
	if op.Manages("cloud") && !sameCloud {
		op.Set("cloud", []shim.Object{{"name": details.Cloud, "region": details.Region}})
	}
}

func modelConfigValues(ctx context.Context, model *client.Model) (map[string]lifecycle.RemoteValue, error) {
	settings, err := model.Config(ctx)
	live := make(map[string]lifecycle.RemoteValue, len(settings))
	for key, setting := range settings {
		live[key] = lifecycle.RemoteValue{Text: setting.Text(), Holds: setting.Holds, Chosen: setting.Chosen()}
	}
	return live, err
}

// withHiddenModelConfig trusts the state for the one key that Juju never shows, and for empty values that it drops.
func withHiddenModelConfig(live map[string]lifecycle.RemoteValue, stored shim.Value) map[string]lifecycle.RemoteValue {
	for key, value := range stored.Map() {
		if _, shown := live[key]; !shown && (key == "authorized-keys" || value == "") {
			live[key] = lifecycle.RemoteValue{Text: value}
		}
	}
	return live
}
