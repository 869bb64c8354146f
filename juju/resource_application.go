package juju

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/sync/errgroup"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceApplication() shim.Resource {
	r := &lifecycle.Resource{
		Kind:               "application",
		Name:               lifecycle.NameFrom("name"),
		InModel:            true,
		UniqueName:         true,
		Target:             applicationTarget,
		RecordedLoss:       recordedApplicationLoss,
		ProtocolAttributes: []shim.ProtocolAttribute{endpointBindings, registryCredentials},

		Identity: "id", List: listApplications(), NotGenerated: []string{charmSeries, "machines", "placement"},
	}
	return r.Define(&schema.Resource{
		Description: "An application: a deployed charm and its units. It is created once Juju has accepted it; " +
			"`juju_wait` waits for its units.",

		CreateWithoutTimeout: r.Create(resourceApplicationCreate),
		ReadWithoutTimeout:   r.Read(resourceApplicationRead),
		UpdateWithoutTimeout: r.Update(resourceApplicationUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceApplicationDelete),
		Importer:             r.Importer(resourceApplicationImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateCharm, validateUnits, validateBindings, validateDirectives),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan: []lifecycle.Func{
				planCharmBlocks, planApplicationName, validateUnitsToRemove, planResources, planUnits, planUnitNumbers,
				planOptions, planStorage, planExpose, planBindings, planGrantedSecrets, planArchitecture, needMachines,
				recordPlannedApplication, planImportedLogins, keepImportedLocalCharm,
				lifecycle.RequiresFor("constraints", client.ConstraintsNeed),
				lifecycle.RequiresFor("placement", client.PlacementNeeds),
			},
			ShowLoss:  showRemovedUnits,
			OnReplace: recordReplacedApplication,
			Check:     checkApplication,

			CheckInNewModel: checkApplicationInNewModel,
		}),

		SchemaVersion:  1,
		StateUpgraders: r.StateUpgraders(1, nil),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.ApplicationName),
				Description:      "The application's name. The default is the charm's. A change replaces the resource.",
			},
			"charm":       charmSchema(),
			"local_charm": localCharmSchema(),
			"config": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The charm's options. A key that is taken out is reset; keys that the configuration has never " +
					"named are left alone.",
			},
			"trust": {
				Type:        schema.TypeBool,
				Optional:    true,
				Default:     false,
				Description: "Gives the application the model's cloud credential.",
			},
			"constraints": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Constraints),
				StateFunc:        lifecycle.CanonicalForm(canon.Constraints),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.ConstraintsSatisfied),
				Description: "Constraints for the machines or pods of later units. An omitted `arch` means the " +
					"current one, and only another `arch` replaces the application.",
			},
			"expose": exposeSchema(),
			"granted_secrets": {
				Type:     schema.TypeSet,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateParses(canon.SecretID)},
				Description: "IDs or URIs of secrets that the application may read. Each is granted before any option " +
					"that refers to it is set.",
			},
			"units": {
				Type:             schema.TypeInt,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateNotNegative,
				Description: "The number of units. The default is one for each of `machines` or `placement`, or else " +
					"1. Subordinates and daemons are never scaled.",
			},
			"machines": {
				Type:        schema.TypeSet,
				Optional:    true,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.MachineID)},
				Description: "The IDs of the machines that get a unit each.",
			},
			"placement": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Placement),
				Description: "The older way to write `machines`: a directive for each unit, separated by commas, such " +
					"as `0,lxd:1,zone=a`.",
			},
			"unit_numbers": {
				Type:     schema.TypeSet,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The numbers of the units, such as `2` for `db/2`. On Kubernetes they include those of pods that " +
					"are still to start. It is null with no units, and for a subordinate.",
			},
			"units_to_remove": {
				Type:     schema.TypeSet,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.UnitName)},
				Description: "The units that go first when `units` is lowered on machines, such as `db/2`. After them " +
					"the newest go, and the leader last.",
			},
			"storage_directives": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "A pool, a count and a size for each of the charm's stores, such as `{ data = " +
					"\"ebs,1,20G\" }`. Each field is optional. A change applies to later units, and never resizes storage " +
					"that exists.",
			},
			"storage": {
				Type:        schema.TypeSet,
				Computed:    true,
				Description: "The directive in force for each store that has storage.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"label": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The store's name.",
					},
					"pool": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The storage pool.",
					},
					"size": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The size of each volume.",
					},
					"count": {
						Type:        schema.TypeInt,
						Computed:    true,
						Description: "The number of volumes for each unit.",
					},
				}},
			},
			"resources": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "Pins the charm's resources, each to a revision in Charmhub, an image reference or a " +
					"local file. For an image, a file holds its `registrypath`, `username` and `password`. The others follow " +
					"the charm.",
			},
			"resource_hashes": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The SHA-384 of each local file in `resources`.",
			},
			"charm_hash": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The SHA-384 of the archive at `charm.path`.",
			},
			"effective_channel": {
				Type:     schema.TypeString,
				Computed: true,
				Description: "The channel that Juju follows. It differs from `charm.channel` if that is closed or " +
					"names no track.",
			},
			"model_type": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "`iaas` on machines, or `caas` on Kubernetes.",
			},
			"principal": {
				Type:        schema.TypeBool,
				Computed:    true,
				Description: "False for a subordinate.",
			},
			"allow_data_loss": lifecycle.AllowDataLossSchema(r.Kind),
			"keep_storage":    lifecycle.KeepStorageSchema(r.Kind),
			"force_destroy":   lifecycle.ForceDestroySchema(r.Kind),
			"force_no_wait":   lifecycle.ForceNoWaitSchema(),
		},
	})
}

// resourceApplicationCreate never returns an error once it has set the ID. Terraform
// would taint the application, and the next apply would destroy it along with its data.
func resourceApplicationCreate(ctx context.Context, op *lifecycle.Operation) error {
	expandLocalCharm(op)
	spec := applicationSpec(op)
	before, err := statusBeforeDeploy(ctx, op)
	if err != nil {
		return err
	}
	deployed, err := op.Model.Deploy(ctx, spec)
	if !deployed.MayExist {
		return err
	}
	op.SetID(op.Model.UUID, spec.Name)
	op.Set("name", spec.Name)
	op.Set("model_type", op.Model.Type)
	if deployed.Charm.Name != "" {
		fillCharm(op, deployed.Charm)
	}
	if steps := stepsAfterDeploy(op, spec, deployed); err != nil {
		op.SkipSteps(steps)
	} else if err = op.RunSteps(ctx, steps); err == nil {
		recordKeepStorage(ctx, op)
		return nil
	}
	if !client.IsUnanswered(err) && op.Model.RollBack(ctx, deployed, before) {
		op.ClearID()
		return fmt.Errorf("%w; the new application has been removed again", err)
	}
	warnUnfinished(op, deployed, err)
	return nil
}

func resourceApplicationRead(ctx context.Context, op *lifecycle.Operation) error {
	name := op.GetString("name")
	var (
		stores    client.Stores
		resources map[string]client.Resource
		granted   []string
		alongside errgroup.Group
	)
	alongside.Go(func() (err error) { stores, err = op.Model.Stores(ctx, name); return err })
	if !op.NewState.At("resources").IsEmpty() {
		alongside.Go(func() (err error) { resources, err = op.Model.Resources(ctx, name); return err })
	}
	if !op.NewState.At("granted_secrets").IsEmpty() {
		alongside.Go(func() (err error) { granted, err = op.Model.SecretsGrantedTo(ctx, name); return err })
	}
	app, err := op.Model.Application(ctx, name)
	alongsideErr := alongside.Wait()
	if err != nil {
		return err
	}
	if err := op.HandleDying(app.Dying); err != nil || app.Dying {
		return err
	}
	if alongsideErr != nil {
		return alongsideErr
	}

	op.SetID(op.Model.UUID, name)
	op.Set("model_type", op.Model.Type)
	op.Set("principal", !app.Subordinate)
	op.Set("trust", app.Trust)
	op.ReadMap("config", optionValues(app))
	readCharmBlocks(op, app)
	readConstraints(op, app)
	readUnits(op, app)
	if err := recordUnitLosses(ctx, op, app); err != nil {
		return err
	}
	readResources(op, resources)
	readExpose(op, app)
	readGrantedSecrets(op, granted)
	if err := importResourcePins(ctx, op, app); err != nil {
		return err
	}
	if err := readBindings(ctx, op, app); err != nil {
		return err
	}
	return readStorage(ctx, op, stores)
}

// resourceApplicationUpdate changes the charm before what the charm declares, and the settings of units before their number.
func resourceApplicationUpdate() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.StateOnly("units_to_remove", "allow_data_loss", "force_destroy", "force_no_wait"),
		lifecycle.UpdateStep(forgetUnitLosses),
		lifecycle.UpdateStep(updateKeepStorage, "keep_storage"),
		lifecycle.UpdateStep(grantSecrets, "granted_secrets"),
		lifecycle.UpdateStep(refreshApplication,
			"charm", "local_charm", "charm_hash", "effective_channel", "resources", "resource_hashes", "registry_credentials"),
		lifecycle.UpdateStep(updateOptions, "config"),
		lifecycle.UpdateStep(updateTrust, "trust"),
		lifecycle.UpdateStep(updateConstraints, "constraints"),
		lifecycle.UpdateStep(updateStores, "storage_directives"),
		lifecycle.UpdateStep(updateBindings, "endpoint_bindings"),
		lifecycle.UpdateStep(updateUnits, "units", "machines", "placement"),
		lifecycle.UpdateStep(updateExpose, "expose"),
		lifecycle.UpdateStep(revokeSecrets, "granted_secrets"),
		lifecycle.UpdateStep(readOutcome),
		lifecycle.UpdateStep(readOriginHash),
	}
}

func resourceApplicationDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.AdviseForce(op.Model.RemoveApplication(ctx, op.GetString("name"), op.Removal()))
}

func resourceApplicationImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:APPLICATION")
	if err != nil {
		return err
	}
	op.Set("name", parts[0])
	return canon.ApplicationName(parts[0])
}
