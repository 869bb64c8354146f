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
		Description: "Deploys a charm as an application, and manages its units. Creation finishes as soon as Juju has " +
			"accepted the application. To wait until the units are ready, use `juju_wait`.",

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
				Description:      "The application's name. The default is the charm's name. A change replaces the resource.",
			},
			"charm":       charmSchema(),
			"local_charm": localCharmSchema(),
			"config": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "Values for the charm's config options. If you remove a key, the option is reset to its " +
					"default. Options that your configuration has never set are left as they are.",
			},
			"trust": {
				Type:        schema.TypeBool,
				Optional:    true,
				Default:     false,
				Description: "If true, the application can use the model's cloud credential, as with `juju trust`.",
			},
			"constraints": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Constraints),
				StateFunc:        lifecycle.CanonicalForm(canon.Constraints),
				DiffSuppressFunc: lifecycle.SuppressEquivalent(canon.ConstraintsSatisfied),
				Description: "Constraints for the units' machines or pods, such as `cores=2 mem=4G`. On machines, a change " +
					"applies to units that are added afterwards. On Kubernetes, it restarts the pods one at a time with the " +
					"new constraints, and the plan warns if it cannot. A different `arch` replaces the application; if you " +
					"leave `arch` out, the application keeps its architecture.",
			},
			"expose": exposeSchema(),
			"granted_secrets": {
				Type:     schema.TypeSet,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateParses(canon.SecretID)},
				Description: "The IDs or URIs of secrets that the application may read. Access to a secret is granted before " +
					"any `config` option that refers to it is set, so the charm never sees a secret that it cannot read.",
			},
			"units": {
				Type:             schema.TypeInt,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateNotNegative,
				Description: "The number of units. The default is one for each entry of `machines` or `placement`, or 1 if " +
					"neither is set. It has no effect on a subordinate, or on a Kubernetes charm that runs as a DaemonSet.",
			},
			"machines": {
				Type:        schema.TypeSet,
				Optional:    true,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.MachineID)},
				Description: "The IDs of the machines to deploy to, such as `[\"0\", \"1/lxd/0\"]`. Each machine gets one unit.",
			},
			"placement": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Placement),
				Description: "An older alternative to `machines`: one placement directive for each unit, separated by " +
					"commas, such as `0,lxd:1,zone=a`.",
			},
			"unit_numbers": {
				Type:     schema.TypeSet,
				Computed: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "The numbers of the units, such as `2` for `db/2`. On Kubernetes this includes units whose pods " +
					"have not started yet. It is null if there are no units, and for a subordinate.",
			},
			"units_to_remove": {
				Type:     schema.TypeSet,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateWith(canon.UnitName)},
				Description: "The units to remove first when you lower `units` in a machine model, such as `[\"db/2\"]`. " +
					"After these, the newest units are removed, and the leader last.",
			},
			"storage_directives": {
				Type:     schema.TypeMap,
				Optional: true,
				Elem:     &schema.Schema{Type: schema.TypeString},
				Description: "A storage directive for each storage name that the charm declares, such as `{ data = " +
					"\"ebs,1,20G\" }`. A directive has a pool, a count and a size, each of which is optional. A change " +
					"applies to units that are added afterwards, and never resizes existing storage.",
			},
			"storage": {
				Type:     schema.TypeSet,
				Computed: true,
				Description: "The storage directives in effect, including the defaults that Juju filled in. Storage with a " +
					"count of zero is not listed.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"label": {
						Type:        schema.TypeString,
						Computed:    true,
						Description: "The storage name, as the charm declares it.",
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
				Description: "Pins charm resources, keyed by resource name. A value is a revision number in Charmhub, an OCI " +
					"image reference, or the path of a local file. For an image resource, such a file holds the image's " +
					"`registrypath`, `username` and `password`. Resources that are not pinned are updated when the charm is " +
					"refreshed.",
			},
			"resource_hashes": {
				Type:        schema.TypeMap,
				Computed:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The SHA-384 hash of each local file in `resources`, keyed by resource name.",
			},
			"charm_hash": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The SHA-384 hash of the file at `charm.path`.",
			},
			"effective_channel": {
				Type:     schema.TypeString,
				Computed: true,
				Description: "The channel that the application tracks in Juju. It can differ from `charm.channel` if that " +
					"channel is closed, or has no track in its name.",
			},
			"model_type": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: modelTypeDescription,
			},
			"principal": {
				Type:        schema.TypeBool,
				Computed:    true,
				Description: "True if the charm is a principal, and false if it is a subordinate.",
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

// resourceApplicationUpdate orders the steps. The charm is refreshed first, since it declares the options, storage and
// endpoints that later steps set. Constraints, storage and bindings come before scaling, so that new units get them.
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
	name := op.GetString("name")
	err := op.Model.RemoveApplication(ctx, name, op.Removal())
	if err == nil && op.Model.HadToForce(name) {
		op.AddWarning("", "The removal of "+op.Subject()+" was forced", fmt.Sprintf("Some of its pods never started, and Juju "+
			"removes their units only by force. They held no data. Juju may have left objects in Kubernetes, which stay until "+
			"you delete them or the model is destroyed. To see them, run `kubectl get statefulsets,pods,services,pvc -n %s "+
			"-l app.kubernetes.io/name=%s`.", op.Model.Name, name))
	}
	return op.AdviseForce(err)
}

func resourceApplicationImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	parts, err := op.ImportInModel(ctx, id, "MODEL:APPLICATION")
	if err != nil {
		return err
	}
	op.Set("name", parts[0])
	return canon.ApplicationName(parts[0])
}
