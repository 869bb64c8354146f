package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceMachine() shim.Resource {
	const forcesNew = " A change replaces the machine, but removing the attribute from the configuration does not."
	r := &lifecycle.Resource{
		Kind: "machine", Name: lifecycle.NameFrom("name", "machine_id"), InModel: true, Target: machineTarget,
		RecordedLoss: recordedMachineLoss,

		Identity: "id", List: listMachines(), NotGenerated: []string{"series"},
	}
	return r.Define(&schema.Resource{
		Description: "Adds a machine to a model: a new one from the model's cloud, a container, or an existing computer that " +
			"is reached over SSH.\n\n" +
			"Destroying a machine also removes its containers and the units on it, and the plan lists them. Units that have " +
			"storage are not removed unless `allow_data_loss` or `force_destroy` is set. If such a unit remains, the machine " +
			"is only removed from the state, and Juju removes it together with its last unit. A plan that would replace a " +
			"machine with storage fails unless `allow_data_loss` is set.\n\n" +
			"Juju removes a machine when its last unit is removed. So if an application is the only one on a machine, you " +
			"can replace the application only if you also replace the machine.\n\n" +
			"If the controller never answers the request to add a machine, the apply fails with an error that says so. Juju " +
			"may still have added the machine, and the provider cannot tell it from one that somebody else added. Check " +
			"`juju machines`, and import or remove it.",

		CreateWithoutTimeout: r.Create(resourceMachineCreate),
		ReadWithoutTimeout:   r.Read(resourceMachineRead),
		UpdateWithoutTimeout: r.Update(resourceMachineUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceMachineDelete),
		Importer:             r.Importer(resourceMachineImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateMachine, lifecycle.ValidateAnnotations),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:       []lifecycle.Func{refuseUnsupportedMachine, planMachine, planNewMachine, planContainer, lifecycle.PlanAnnotations},
			SameObject: isSameMachine,
			OnReplace:  recordReplacedMachine,
			Check:      checkMachine,

			CheckInNewModel: checkMachineInNewModel,
		}),

		SchemaVersion:  1,
		StateUpgraders: r.StateUpgraders(1, nil),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:     schema.TypeString,
				Optional: true,
				Computed: true,
				Description: "A name for the machine. It exists only in Terraform's state, not in Juju. The default is " +
					"`machine-` followed by the machine's ID.",
			},
			"base": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Base),
				Description: "The operating system, such as `ubuntu@24.04`. The default is the model's default base." +
					forcesNew,
			},
			"series": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.BaseOfSeries),
				Description:      "An older alternative to `base`: the release's code name, such as `noble`.",
			},
			// Stored as written: upstream takes any other spelling for a change, and replaces the containers on the machine.
			"constraints": {
				Type:             schema.TypeString,
				Optional:         true,
				Computed:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.Constraints),
				Description: "Hardware constraints, such as `cores=4 mem=8G`. Juju combines them with the model's " +
					"constraints." + forcesNew,
			},
			"placement": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.MachinePlacement),
				Description: "A placement directive: `lxd:0` for a container on machine 0, `lxd` for a container on a new " +
					"machine (which is removed together with the container), or a directive for the cloud, such as `zone=a`." +
					forcesNew,
			},
			"disks": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.ParseStorage),
				Description:      "Extra disks, as a storage directive such as `ebs,2,100G`." + forcesNew,
			},
			"annotations": {
				Type:        schema.TypeMap,
				Optional:    true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "Annotations on the machine. Keys that your configuration has never set are left as they are.",
			},
			"ssh_address": {
				Type:             schema.TypeString,
				Optional:         true,
				ValidateDiagFunc: lifecycle.ValidateParses(canon.SSHAddress),
				Description: "The address of an existing computer to install Juju on, as `user@host` or `user@host:port`. " +
					"The user is `ubuntu` by default, and must be root or able to run `sudo` without a password. If " +
					"`~/.ssh/known_hosts` lists the host, its host key must match. A host that is not listed is trusted." + forcesNew,
			},
			"private_key_file": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "With `ssh_address`, the path of the private key to log in with. The key must have no " +
					"passphrase. It is used only when the machine is added.",
			},
			"public_key_file": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "With `ssh_address`, the path of a file of public keys to authorize for the user `ubuntu`. They " +
					"are installed when the machine is added. A later change is saved in the state, and has no effect on the " +
					"machine.",
			},
			"wait_for_hostname": {
				Type:     schema.TypeBool,
				Optional: true,
				Description: "If true, the apply waits until the machine has started and reported its hostname. If Terraform " +
					"is killed during that wait, a new machine exists in Juju but is [not in the " +
					"state](../guides/connecting.md#when-terraform-is-killed).",
			},
			"hostname": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The machine's hostname, if `wait_for_hostname` is set.",
			},
			"instance_id": {
				Type:     schema.TypeString,
				Computed: true,
				Description: "The cloud's ID for the machine, if `wait_for_hostname` or `ssh_address` is set. The " +
					"`juju_machine` data source reports it in any case.",
			},
			"machine_id": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The machine's ID in Juju, such as `0` or `0/lxd/1`.",
			},
			"allow_data_loss": lifecycle.AllowDataLossSchema(r.Kind),
			"keep_storage":    lifecycle.KeepStorageSchema(r.Kind),
			"force_destroy":   lifecycle.ForceDestroySchema(r.Kind),
			"force_no_wait":   lifecycle.ForceNoWaitSchema(),
		},
	})
}

func resourceMachineCreate(ctx context.Context, op *lifecycle.Operation) error {
	id, err := addMachine(ctx, op)
	if id != "" {
		storeMachineID(op, id)
		// Unlike null, an empty string can go into a template.
		op.SetExactly("hostname", shim.ValueOf(cty.StringVal("")))
		op.SetExactly("instance_id", shim.ValueOf(cty.StringVal("")))
		requestedConstraintsKey.Set(op.Request, op.GetString("constraints"))
	}
	if err == nil {
		err = describeNewMachine(ctx, op, id)
	}
	if err != nil {
		return err
	}
	return op.RunSteps(ctx, machineSettingSteps())
}

func resourceMachineRead(ctx context.Context, op *lifecycle.Operation) error {
	machine, err := op.Model.Machine(ctx, op.GetString("machine_id"))
	if err != nil {
		return err
	}
	if err := op.HandleDying(machine.Dying); err != nil {
		return err
	}
	storeMachineID(op, machine.ID)
	loss, err := op.Model.LossOf(ctx, machineTarget(op.NewState))
	if err != nil {
		return err
	}
	machineLossKey.Set(op.Request, &loss)
	if !canon.BaseEqual(op.GetString("base"), machine.Base) {
		op.Set("base", machine.Base)
	}
	if base, _ := canon.BaseOfSeries(op.GetString("series")); !canon.BaseEqual(base, machine.Base) {
		op.Set("series", canon.SeriesOfBase(machine.Base))
	}
	if op.GetString("constraints") == "" { // a machine's constraints never change
		op.Set("constraints", machine.Constraints)
	}
	// A value that nobody waited for would turn up as a change in the next plan's outputs.
	if op.Manages("hostname") || op.NewState.At("wait_for_hostname").AsBool() {
		op.Set("hostname", machine.Hostname)
	}
	if op.NewState.At("instance_id").IsNull() || op.Manages("instance_id") || op.NewState.At("wait_for_hostname").AsBool() {
		op.Set("instance_id", machine.InstanceID())
	}
	if op.Importing {
		op.Set("placement", machine.Placement)
	}
	if !op.Manages("annotations") {
		return nil
	}
	annotations, err := op.Model.MachineAnnotations(ctx, machine.ID)
	if err == nil {
		op.ReadMap("annotations", lifecycle.AnnotationValues(annotations, op.NewState.At("annotations")))
	}
	return err
}

func resourceMachineUpdate() []lifecycle.Step {
	return append([]lifecycle.Step{
		lifecycle.StateOnly("base", "series", "constraints", "placement", "disks", "ssh_address", "private_key_file"),
		lifecycle.StateOnly("allow_data_loss", "keep_storage", "force_destroy", "force_no_wait"),
		lifecycle.UpdateStep(renameMachine, "name"),
		lifecycle.WarnOnChange("public_key_file",
			"The keys are installed only when the machine is added. To add a key now, use juju_ssh_key."),
	}, machineSettingSteps()...)
}

func resourceMachineDelete(ctx context.Context, op *lifecycle.Operation) error {
	spared, err := op.Model.RemoveMachine(ctx, op.RemovalTarget(ctx), op.Removal())
	if err == nil && len(spared) > 0 {
		op.AddWarning("", "The "+op.Subject()+" stays in Juju until its units are removed", lifecycle.DescribeSpared(spared))
	}
	return op.AdviseForce(err)
}

func resourceMachineImport(ctx context.Context, op *lifecycle.Operation, id string) error {
	const form = "MODEL:MACHINE_ID or MODEL:MACHINE_ID:NAME"
	model, rest, _ := strings.Cut(strings.TrimSpace(id), ":")
	machine, name, _ := strings.Cut(rest, ":")
	if model == "" || canon.MachineID(machine) != nil {
		return lifecycle.MalformedIDError(id, form)
	}
	op.Set("machine_id", machine)
	op.Set("name", name)
	return op.UseModel(ctx, model)
}

// machineLossKey holds what removing the machine would also remove, as of its last refresh.
const machineLossKey shim.PrivateKey[*client.Loss] = "loss"

func recordedMachineLoss(op *lifecycle.Operation) *client.Loss { return machineLossKey.Get(op.Request) }

func machineTarget(stored shim.Value) client.Target {
	return client.Target{Machine: stored.At("machine_id").AsString(), Placement: machinePlacement(stored)}
}

func validateMachine(op *lifecycle.Operation) error {
	var faults []error
	given := func(path string) bool { return op.Config.At(path).AsString() != "" }
	for _, path := range []string{"base", "series", "constraints", "placement", "disks"} {
		if given(path) && given("ssh_address") {
			faults = append(faults, lifecycle.AttributeError(path,
				fmt.Errorf("%s cannot be set together with ssh_address, which adds an existing computer as it is", path)))
		}
	}
	for _, path := range []string{"private_key_file", "public_key_file"} {
		if given("ssh_address") && op.Config.At(path).IsEmpty() {
			faults = append(faults, lifecycle.AttributeError("ssh_address", fmt.Errorf("ssh_address needs %s", path)))
		}
		if given(path) && op.Config.At("ssh_address").IsEmpty() {
			faults = append(faults, lifecycle.AttributeError(path, fmt.Errorf("%s has no effect without ssh_address", path)))
		}
	}
	base, _ := canon.BaseOfSeries(op.GetString("series"))
	if base != "" && given("base") && !canon.BaseEqual(base, op.GetString("base")) {
		faults = append(faults, lifecycle.AttributeError("series",
			fmt.Errorf("series stands for %s, which does not match base; set only one of the two", base)))
	}
	return errors.Join(faults...)
}

// writtenMachineBase returns the base that a configuration asks for, by either name, or "".
func writtenMachineBase(config shim.Value) string {
	base, _ := canon.Base(config.At("base").AsString()) // both were validated
	ofSeries, _ := canon.BaseOfSeries(config.At("series").AsString())
	return cmp.Or(base, ofSeries)
}

// machinePlacement returns a machine's placement directive, or "" if it is unset or unknown.
func machinePlacement(object shim.Value) string {
	return strings.TrimSpace(object.At("placement").AsString())
}

func defaultMachineName(id string) string { return "machine-" + id }

// storeMachineID also puts the name into the resource's ID, which is where upstream looks for it.
func storeMachineID(op *lifecycle.Operation, id string) {
	name := cmp.Or(op.GetString("name"), defaultMachineName(id))
	op.Set("machine_id", id)
	op.Set("name", name)
	op.SetID(op.Model.UUID, id, name)
}

func describeNewMachine(ctx context.Context, op *lifecycle.Operation, id string) error {
	if ctx.Err() != nil { // the machine was added just as the time ran out, which is no reason to taint it
		var cancel context.CancelFunc
		ctx, cancel = client.LastLook(ctx)
		defer cancel()
	}
	machine, err := op.Model.Machine(ctx, id)
	op.SetIfUnknown("base", machine.Base)
	op.SetIfUnknown("series", canon.SeriesOfBase(machine.Base))
	op.SetIfUnknown("constraints", machine.Constraints)
	if op.GetString("ssh_address") != "" { // the request itself gave it its ID, so there is nothing to wait for
		op.Set("instance_id", machine.InstanceID())
	}
	return err
}

func addMachine(ctx context.Context, op *lifecycle.Operation) (string, error) {
	if op.GetString("ssh_address") != "" {
		return provisionManualMachine(ctx, op)
	}
	return op.Model.AddMachine(ctx, client.MachineSpec{
		Base: writtenMachineBase(op.Config), Constraints: op.GetString("constraints"),
		Placement: machinePlacement(op.NewState), Disks: strings.TrimSpace(op.GetString("disks")),
	})
}

// machineSettingSteps are those that both Create and Update run.
func machineSettingSteps() []lifecycle.Step {
	return []lifecycle.Step{
		lifecycle.UpdateStep(updateMachineAnnotations, "annotations"),
		lifecycle.UpdateStep(waitForHostname, "wait_for_hostname"),
	}
}

func renameMachine(_ context.Context, op *lifecycle.Operation) error {
	storeMachineID(op, op.GetString("machine_id"))
	return nil
}

func updateMachineAnnotations(ctx context.Context, op *lifecycle.Operation) error {
	set, remove := op.MapChanges("annotations")
	return op.Model.ChangeMachineAnnotations(ctx, op.GetString("machine_id"), set, remove)
}

func waitForHostname(ctx context.Context, op *lifecycle.Operation) error {
	if !op.NewState.At("wait_for_hostname").AsBool() || op.GetString("hostname") != "" {
		return nil
	}
	machine, err := op.Model.AwaitHostname(ctx, op.GetString("machine_id"))
	op.Set("hostname", machine.Hostname)
	op.Set("instance_id", machine.InstanceID())
	return err
}
