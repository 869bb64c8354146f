package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

func init() { resources["juju_machine"] = resourceMachine }

func resourceMachine() *resource {
	const fixed = " A change replaces the machine; leaving it out never does."
	schema := attributes{
		"name":   text("A name for the machine, which only Terraform knows. The default is `machine-` and its ID.", optional, computed),
		"base":   text("The operating system, such as `ubuntu@24.04`. The default is the model's."+fixed, optional, computed, parsedBy(canon.Base)),
		"series": text("The operating system by its code name, such as `noble`, in place of `base`.", optional, computed, parsedBy(canon.BaseOfSeries)),
		// Stored as written: upstream takes any other spelling for a change, and replaces the containers on the machine.
		"constraints": text("Constraints on the hardware, which add to the model's."+fixed, optional, computed, parsedBy(canon.Constraints)),
		"placement": text("Where to put it: `lxd:0` for a container on machine 0, `lxd` for one on a new machine that goes with it, "+
			"or a directive for the cloud such as `zone=a`."+fixed, optional, checkedBy(canon.MachinePlacement)),
		"disks":       text("Extra disks, as a storage directive such as `ebs,2,100G`."+fixed, optional, parsedBy(canon.ParseStorage)),
		"annotations": textMap("Annotations on the machine. Keys that the plan has never named are left alone.", optional),
		"ssh_address": text("`user@host` or `user@host:port` of an existing computer to install Juju on. The user, `ubuntu` by default, must be root "+
			"or need no password for `sudo`. A host that `~/.ssh/known_hosts` lists must show that key; any other is trusted."+fixed,
			optional, parsedBy(canon.SSHAddress)),
		"private_key_file": text("With `ssh_address`, the path of the key to log in with. It must have no passphrase. Only adding the machine uses it.", optional),
		"public_key_file": text("With `ssh_address`, the path of the keys that may log in as `ubuntu` afterwards. "+
			"They are installed when the machine is added; a later change is only recorded.", optional),
		"wait_for_hostname": boolean("Waits until the machine has started and reported its hostname.", optional),
		"hostname":          text("The machine's hostname, if `wait_for_hostname` is set.", computed),
		"machine_id":        text("Juju's ID for the machine, such as `0` or `0/lxd/1`.", computed),
	}
	maps.Copy(schema, removalAttributes("machine"))
	return &resource{
		Kind: "machine", Name: nameAt("name", "machine_id"), InModel: true, Version: 1, Schema: schema,
		Description: "A machine from the model's cloud, a container, or an existing computer that is reached over SSH. " +
			"Destroying it first removes the units that are on it. Juju itself removes a machine when its last unit goes, " +
			"so an application that is alone on it can be replaced only along with it.\n\n" +
			"A plan that would replace a machine with storage fails unless `allow_data_loss` is set. A tainted machine is recognised by its `name`; " +
			"one without a name is recognised by likeness, and not at all with `-refresh=false`. " +
			"If the controller never answers the request for a machine, the error says so. A machine that it made all the same cannot be told from somebody else's, and must be imported or removed.",
		Validate: validateMachine, Plan: planMachine, Check: checkMachine,
		Storage: func(ctx context.Context, op *operation, stored shim.Value) ([]string, error) {
			return op.model.MachineStorage(ctx, stored.At("machine_id").String())
		},
		Tainted: findTaintedMachine, Replaced: warnOfLostUnits,
		Create: createMachine, Read: readMachine, Update: updateMachine, Delete: deleteMachine, Import: importMachine,
	}
}

func validateMachine(op *operation) error {
	faults := []error{validateAnnotations(op.Config)}
	given := func(path string) bool { return op.Config.At(path).String() != "" }
	for _, path := range []string{"base", "series", "constraints", "placement", "disks"} {
		if given(path) && given("ssh_address") {
			faults = append(faults, at(path, fmt.Errorf("ssh_address names a computer that exists, so %s cannot be chosen", path)))
		}
	}
	for _, path := range []string{"private_key_file", "public_key_file"} {
		if given("ssh_address") && op.Config.At(path).Blank() {
			faults = append(faults, at("ssh_address", fmt.Errorf("ssh_address needs %s", path)))
		}
		if given(path) && op.Config.At("ssh_address").Blank() {
			faults = append(faults, at(path, fmt.Errorf("%s has no effect without ssh_address", path)))
		}
	}
	if base, _ := canon.BaseOfSeries(op.text("series")); base != "" && given("base") && !canon.BaseEqual(base, op.text("base")) {
		faults = append(faults, at("series", fmt.Errorf("the series means %s, which is not the base; set only one of the two", base)))
	}
	return errors.Join(faults...)
}

// writtenMachineBase returns the base that a config asks for, by either name, or "".
func writtenMachineBase(config shim.Value) string {
	base, _ := canon.Base(config.At("base").String()) // both were validated
	ofSeries, _ := canon.BaseOfSeries(config.At("series").String())
	return cmp.Or(base, ofSeries)
}

func defaultMachineName(id string) string { return "machine-" + id }

// storeMachineID also puts the name into the resource's ID, which is where upstream looks for it.
func storeMachineID(op *operation, id string) {
	name := cmp.Or(op.text("name"), defaultMachineName(id))
	op.Set("machine_id", id)
	op.Set("name", name)
	op.setID(op.model.UUID, id, name)
}

func createMachine(ctx context.Context, op *operation) error {
	id, err := addMachine(ctx, op)
	if id != "" {
		storeMachineID(op, id)
		// Unlike null, an empty hostname can go into a string template.
		op.SetExactly("hostname", shim.ValueOf(cty.StringVal("")))
		op.Memory.Constraints = op.text("constraints")
	}
	if err == nil {
		err = describeNewMachine(ctx, op, id)
	}
	if err != nil {
		return err
	}
	return op.perform(ctx, machineSettingSteps(op))
}

func describeNewMachine(ctx context.Context, op *operation, id string) error {
	if ctx.Err() != nil { // the request landed at the last moment, which is no reason to taint it
		var cancel context.CancelFunc
		ctx, cancel = client.LastLook(ctx)
		defer cancel()
	}
	machine, err := op.model.Machine(ctx, id)
	op.Fill("base", machine.Base)
	op.Fill("series", canon.SeriesOfBase(machine.Base))
	op.Fill("constraints", machine.Constraints)
	return err
}

func addMachine(ctx context.Context, op *operation) (string, error) {
	if op.text("ssh_address") != "" {
		return enlistMachine(ctx, op)
	}
	return op.model.AddMachine(ctx, client.MachineSpec{
		Base: writtenMachineBase(op.Config), Constraints: op.text("constraints"),
		Placement: strings.TrimSpace(op.text("placement")), Disks: strings.TrimSpace(op.text("disks")),
	})
}

func machineSettingSteps(op *operation) []step {
	id := op.text("machine_id")
	return []step{
		on("annotations", func(ctx context.Context) error {
			set, remove := op.mapChanges("annotations")
			return op.model.ChangeMachineAnnotations(ctx, id, set, remove)
		}),
		on("wait_for_hostname", func(ctx context.Context) error {
			if !op.State.At("wait_for_hostname").Bool() || op.text("hostname") != "" {
				return nil
			}
			hostname, err := op.model.AwaitHostname(ctx, id)
			op.Set("hostname", hostname)
			return err
		}),
	}
}

func updateMachine(op *operation) []step {
	rename := on("name", func(context.Context) error {
		storeMachineID(op, op.text("machine_id"))
		return nil
	})
	keys := op.onlyRecorded("public_key_file", "Its keys go onto the host only when the machine is added. To add a key now, use juju_ssh_key.")
	return append([]step{rename, keys}, machineSettingSteps(op)...)
}

func readMachine(ctx context.Context, op *operation) error {
	machine, err := op.model.Machine(ctx, op.text("machine_id"))
	if err != nil {
		return err
	}
	if err := op.noteLife(machine.Dying); err != nil {
		return err
	}
	op.run.notes.add(fact{machineRefreshed, op.model.UUID, machine.ID})
	storeMachineID(op, machine.ID)
	if !canon.BaseEqual(op.text("base"), machine.Base) {
		op.Set("base", machine.Base)
	}
	if base, _ := canon.BaseOfSeries(op.text("series")); !canon.BaseEqual(base, machine.Base) {
		op.Set("series", canon.SeriesOfBase(machine.Base))
	}
	if op.text("constraints") == "" { // a machine's constraints never change
		op.Set("constraints", machine.Constraints)
	}
	// A hostname that nobody waited for would turn up as a change in the next plan's outputs.
	if op.tracks("hostname") || op.State.At("wait_for_hostname").Bool() {
		op.Set("hostname", machine.Hostname)
	}
	if op.importing {
		op.Set("placement", machine.Placement)
	}
	if !op.tracks("annotations") {
		return nil
	}
	annotations, err := op.model.MachineAnnotations(ctx, machine.ID)
	if err == nil {
		op.readMap("annotations", annotationValues(annotations, op.State.At("annotations")))
	}
	return err
}

func deleteMachine(ctx context.Context, op *operation) error {
	id := op.text("machine_id")
	if err := op.model.RemoveMachine(ctx, id, op.removal()); err != nil && !client.IsNotFound(err) {
		return op.adviseForce(err)
	}
	return op.model.RemoveSpareHost(ctx, id, strings.TrimSpace(op.text("placement")))
}

func importMachine(ctx context.Context, op *operation, id string) error {
	const form = "MODEL:MACHINE_ID or MODEL:MACHINE_ID:NAME"
	model, rest, _ := strings.Cut(strings.TrimSpace(id), ":")
	machine, name, _ := strings.Cut(rest, ":")
	if model == "" || canon.MachineID(machine) != nil {
		return malformedID(id, form)
	}
	op.Set("machine_id", machine)
	op.Set("name", name)
	return op.enterModel(ctx, model)
}
