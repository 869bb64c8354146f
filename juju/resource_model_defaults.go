package juju

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceModelDefaults() shim.Resource {
	r := &lifecycle.Resource{
		Kind: "set of model defaults", Name: modelDefaultsName,
		InPlace: lifecycle.InPlace{Attributes: []string{"cloud", "region"}},
	}
	return r.Define(&schema.Resource{
		Description: "Sets the config that new models inherit from a cloud or from one of its regions, as `juju " +
			"model-defaults` does. It needs superuser access. Existing models do not change, so a `juju_model` that should " +
			"inherit these values must depend on this resource, through a reference or `depends_on`.\n\n" +
			"It manages only the keys in its `config`, so several of these resources can share a cloud. Destroying it unsets " +
			"those keys.",

		CreateWithoutTimeout: r.Create(resourceModelDefaultsCreate),
		ReadWithoutTimeout:   r.Read(resourceModelDefaultsRead),
		UpdateWithoutTimeout: r.Update([]lifecycle.Step{
			lifecycle.StateOnly("region"), lifecycle.UpdateStep(updateModelDefaults, "config"),
		}),
		DeleteWithoutTimeout: r.Delete(resourceModelDefaultsDelete),
		Importer:             r.Importer(resourceModelDefaultsImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateModelDefaults),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:  []lifecycle.Func{planModelDefaults},
			Check: checkModelDefaults,
		}),

		Schema: map[string]*schema.Schema{
			"cloud": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.CloudName),
				Description:      "The cloud's name. A change replaces the resource.",
			},
			"region": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "The region to set the defaults for. A region's defaults take precedence over the cloud's. If " +
					"it is not set, the defaults apply to the whole cloud. A change replaces the resource.",
			},
			"config": {
				Type:     schema.TypeMap,
				Required: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The default model config. If you remove a key, its default is unset. Keys that your " +
					"configuration has never set are left as they are.",
			},
			// This is an attribute, not private state: during a replacement, Terraform passes Delete the new object's private
			// state.
			"unmanaged_keys": {
				Type:     schema.TypeSet,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The keys of `config` that were imported, and that no apply has set since. They stay set in " +
					"Juju when this resource is destroyed or replaced.",
			},
		},
	})
}

func resourceModelDefaultsCreate(ctx context.Context, op *lifecycle.Operation) error {
	defaults, err := modelDefaultsOf(ctx, op)
	if err != nil {
		return lifecycle.BlockedIfMissing(err)
	}
	// An update that replaces imported defaults has planned to keep the keys that the configuration does not name.
	named := op.NewState.At("config").Map()
	maps.DeleteFunc(named, func(key, _ string) bool { return slices.Contains(op.Unclaimed("config"), key) })
	// A request that went unanswered needs no ID, since the next Create sets the same keys.
	if err := defaults.Change(ctx, named, nil); err != nil {
		return lifecycle.AttributeError("config", err)
	}
	storeModelDefaultsID(op)
	storeUnmanagedKeys(op)
	return nil
}

func resourceModelDefaultsRead(ctx context.Context, op *lifecycle.Operation) error {
	defaults, err := modelDefaultsOf(ctx, op)
	if err != nil {
		return err
	}
	settings, err := defaults.Config(ctx)
	if err != nil {
		return err
	}
	live := make(map[string]lifecycle.RemoteValue, len(settings))
	for key, setting := range settings {
		live[key] = lifecycle.RemoteValue{Text: setting.Text(), Holds: setting.Holds, Chosen: true}
	}
	storeModelDefaultsID(op)
	op.ReadMap("config", live)
	if op.NewState.At("config").IsNull() { // generated configuration would lack a required attribute
		op.SetExactly("config", map[string]string{})
	}
	storeUnmanagedKeys(op)
	return nil
}

func storeUnmanagedKeys(op *lifecycle.Operation) { op.Set("unmanaged_keys", op.Unclaimed("config")) }

func updateModelDefaults(ctx context.Context, op *lifecycle.Operation) error {
	defaults, err := modelDefaultsOf(ctx, op)
	if err != nil {
		return err
	}
	storeUnmanagedKeys(op)
	set, unset := op.MapChanges("config")
	return defaults.Change(ctx, set, unset)
}

func resourceModelDefaultsDelete(ctx context.Context, op *lifecycle.Operation) error {
	defaults, err := modelDefaultsOf(ctx, op)
	if err != nil {
		return err
	}
	unclaimed := op.NewState.At("unmanaged_keys").Strings()
	if len(unclaimed) > 0 {
		op.AddWarning("", "Did not unset the imported keys of the "+op.Subject(),
			"These keys were imported and no apply has set them since, so they stay set in Juju: "+
				lifecycle.JoinTruncated(unclaimed)+". To unset one, run `juju model-defaults --reset KEY`.")
	}
	named := slices.DeleteFunc(op.NewState.At("config").Keys(), func(key string) bool { return slices.Contains(unclaimed, key) })
	return defaults.Change(ctx, nil, named)
}

// resourceModelDefaultsImport also takes a slash before the region, as Juju's CLI does.
func resourceModelDefaultsImport(_ context.Context, op *lifecycle.Operation, id string) error {
	cloud, region, _ := strings.Cut(strings.Replace(strings.TrimSpace(id), "/", ":", 1), ":")
	if cloud == "" || canon.CloudName(cloud) != nil {
		return lifecycle.MalformedIDError(id, "CLOUD or CLOUD:REGION")
	}
	op.Set("cloud", cloud)
	op.Set("region", region)
	return nil
}

func modelDefaultsName(object shim.Value) string {
	return strings.TrimSuffix(object.At("cloud").AsString()+"/"+object.At("region").AsString(), "/")
}

func storeModelDefaultsID(op *lifecycle.Operation) {
	op.SetID(strings.TrimSuffix(op.GetString("cloud")+":"+op.GetString("region"), ":"))
}

func modelDefaultsOf(ctx context.Context, op *lifecycle.Operation) (client.ModelDefaults, error) {
	return op.Meta.Controller.ModelDefaults(ctx, op.GetString("cloud"), op.GetString("region"))
}

func validateModelDefaults(op *lifecycle.Operation) error {
	if slices.Contains(op.Config.At("config").Keys(), "agent-version") {
		return lifecycle.AttributeError("config",
			errors.New(`"agent-version" cannot have a default; set agent_version on the juju_model instead`))
	}
	return nil
}

func planModelDefaults(_ context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() {
		op.UsePriorIf("region", strings.EqualFold)
		op.ForceNewIfChanged("region")
		op.PlanMap("config", lifecycle.MapRules{Equal: canon.ModelConfigTextEqual})
	}
	if op.HasChange("config") && !op.PriorState.At("unmanaged_keys").IsEmpty() {
		op.SetExactly("unmanaged_keys", shim.Unknown)
	}
	return nil
}

func checkModelDefaults(ctx context.Context, op *lifecycle.Operation) error {
	var faults []error
	set, _ := op.MapChanges("config")
	for _, key := range op.NewState.At("config").Keys() {
		value, changes := set[key]
		if !changes {
			continue
		}
		// Juju stores some such values, and then refuses every new model that inherits them.
		if err := canon.CheckModelConfig(key, value); err != nil {
			faults = append(faults, lifecycle.AttributeError("config", err))
		}
	}
	if cloud := op.GetString("cloud"); cloud != "" && op.PriorState.IsNull() {
		_, err := modelDefaultsOf(ctx, op)
		if client.IsNotFound(err) && !op.PlansToChange(ctx, cloud, "cloud", "Kubernetes cloud") {
			err = lifecycle.MissingError(err)
		}
		faults = append(faults, lifecycle.AttributeError("cloud", err))
	}
	return errors.Join(faults...)
}
