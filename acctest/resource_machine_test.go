package acctest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/juju/juju/api/client/annotations"
	"github.com/juju/juju/api/client/machinemanager"
	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/model"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func machineHCL(label string, arguments ...string) string {
	return inModelHCL("juju_machine", label, arguments...)
}

// liveMachines returns the machines and containers of the test's model by ID.
func liveMachines(tf *harness.Test) map[string]params.MachineStatus {
	all := map[string]params.MachineStatus{}
	for id, machine := range tf.Juju.Status(tf.Model).Machines {
		all[id] = machine
		maps.Copy(all, machine.Containers)
	}
	return all
}

func liveMachineOf(tf *harness.Test, label string) params.MachineStatus {
	return liveMachines(tf)[tf.Attr("juju_machine."+label, "machine_id")]
}

// expectMachinesManaged expects the model to have count machines, each that of one resource.
func expectMachinesManaged(t *testing.T, tf *harness.Test, count int) {
	t.Helper()
	var managed []string
	for _, resource := range tf.State().Resources {
		if resource.Managed && resource.Type == "juju_machine" {
			managed = append(managed, resource.Attributes["machine_id"])
		}
	}
	slices.Sort(managed)
	harness.Equal(t, slices.Sorted(maps.Keys(liveMachines(tf))), managed)
	harness.Equal(t, len(managed), count)
}

func constrainMachineModel(tf *harness.Test, text string) {
	tf.Must(modelconfig.NewClient(tf.Juju.Conn(tf.Model)).SetModelConstraints(constraints.MustParse(text)))
}

func TestMachine_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers)
	uuid := tf.Juju.AddModel(tf.Model)
	constrainMachineModel(tf, "cores=2")
	rest := machineHCL("container", `placement = "lxd:${juju_machine.host.machine_id}"`) + machineHCL("nested", `placement = "lxd"`) + `
		data "juju_machine" "container" {
		  model      = local.model
		  machine_id = juju_machine.container.machine_id
		}
		output "plain" { value = juju_machine.plain }`

	tf.Apply(rest + machineHCL("plain") + machineHCL("host", `series = "jammy"`, `constraints = "root-disk=20G  mem=4096"`,
		`annotations = { rack = "r1", owner = "ops" }`, `wait_for_hostname = true`))
	host, container := liveMachineOf(tf, "host"), liveMachineOf(tf, "container")
	harness.Equal(t, []string{host.Constraints, host.Base.Channel}, []string{"cores=2 mem=4096M root-disk=20480M", "22.04/stable"})
	harness.Equal(t, container.Id, host.Id+"/lxd/0")
	tf.ExpectAttr("juju_machine.host", "id", uuid+":"+host.Id+":machine-"+host.Id)
	tf.ExpectAttr("juju_machine.host", "base", "ubuntu@22.04")
	tf.ExpectAttr("juju_machine.host", "hostname", host.Hostname)
	tf.ExpectAttr("juju_machine.host", "constraints", "root-disk=20G  mem=4096")
	tf.ExpectAttr("juju_machine.plain", "constraints", "cores=2")
	tf.ExpectAttr("data.juju_machine.container", "id", container.Id)

	// Neither other spellings nor the model's new constraints replace anything.
	constrainMachineModel(tf, "cores=4")
	renamed := machineHCL("plain", `wait_for_hostname = true`) + machineHCL("host", `name = "rack-1"`, `base = "ubuntu@22.04/stable"`,
		`constraints = "mem=4G root-disk=20480M"`, `annotations = { rack = "r2" }`, `wait_for_hostname = true`)
	tf.Apply(rest + renamed)
	tf.ExpectAttr("juju_machine.host", "id", uuid+":"+host.Id+":rack-1")
	tf.ExpectAttr("juju_machine.plain", "hostname", liveMachineOf(tf, "plain").Hostname)
	notes, err := annotations.NewClient(tf.Juju.Conn(tf.Model)).Get([]string{"machine-" + host.Id})
	tf.Must(err)
	harness.Equal(t, notes[0].Annotations, map[string]string{"rack": "r2"})

	tf.Juju.StartRemovingMachine(tf.Model, tf.Attr("juju_machine.plain", "machine_id"))
	changed := rest + machineHCL("plain") + machineHCL("host", `constraints = "mem=4G"`)
	plan := tf.Plan(changed).ExpectAll(harness.Actions{
		"juju_machine.plain": harness.Create, "juju_machine.host": harness.Replace, "juju_machine.container": harness.Replace,
	})
	tf.Run("apply", plan.File).ExpectSuccess()
	harness.Equal(t, liveMachineOf(tf, "host").Constraints, "cores=4 mem=4096M")
	harness.Equal(t, liveMachineOf(tf, "container").Id, liveMachineOf(tf, "host").Id+"/lxd/0")

	tf.Destroy()
	harness.Equal(t, liveMachines(tf), nil) // the host that "lxd" added included
}

// rewriteMachineState makes each stored machine look as if another provider had written it.
func rewriteMachineState(tf *harness.Test, rewrite func(instance, attributes map[string]any)) {
	var state map[string]any
	tf.Must(json.Unmarshal([]byte(tf.ReadFile("terraform.tfstate")), &state))
	resources := state["resources"].([]any)
	if len(resources) == 0 {
		tf.Must(errors.New("the state has no resource to rewrite"))
	}
	for _, resource := range resources {
		instance := resource.(map[string]any)["instances"].([]any)[0].(map[string]any)
		delete(instance, "private")
		rewrite(instance, instance["attributes"].(map[string]any))
	}
	rewritten, err := json.Marshal(state)
	tf.Must(err)
	tf.WriteFile("terraform.tfstate", string(rewritten))
}

func TestMachine_importAndUpstreamState(t *testing.T) {
	tf := harness.New(t, harness.SandboxCloud)
	tf.Juju.AddModel(tf.Model)
	constrainMachineModel(tf, "arch=amd64 cores=2")
	plan := func(zone, memory, base string) string {
		return machineHCL("zoned", `name = "a:b"`, `placement = "zone=`+zone+`"`, `constraints = "mem=`+memory+`"`, `wait_for_hostname = true`) +
			machineHCL("sized", `constraints = "mem=`+memory+`"`, `annotations = { rack = "r1" }`, `series = "jammy"`) +
			machineHCL("container", `placement = "lxd"`, `base = "`+base+`"`)
	}
	original := plan("a", "4G", "ubuntu@22.04")
	tf.ApplyOnly(original)
	constrainMachineModel(tf, "cores=8")

	live := liveMachines(tf)
	rewriteMachineState(tf, func(_, attributes map[string]any) {
		attributes["constraints"] = live[attributes["machine_id"].(string)].Constraints
		delete(attributes, "series")
		delete(attributes, "model")
	})
	tf.ExpectEmptyPlan("-refresh=false")
	rewriteMachineState(tf, func(instance, attributes map[string]any) {
		instance["schema_version"] = 0
		attributes["model"], attributes["id"] = tf.Model, fmt.Sprint(tf.Model, ":", attributes["machine_id"], ":", attributes["name"])
		delete(attributes, "model_uuid")
	})
	tf.ExpectEmptyPlan()

	reimportAs(tf, map[string]string{
		"juju_machine.zoned":     tf.Attr("juju_machine.zoned", "id"),
		"juju_machine.sized":     tf.Juju.UUID(tf.Model) + ":" + tf.Attr("juju_machine.sized", "machine_id"),
		"juju_machine.container": tf.Attr("juju_machine.container", "id"),
	})
	tf.Plan(plan("b", "4G", "ubuntu@24.04")).ExpectAll(harness.Actions{"juju_machine.zoned": harness.Replace, "juju_machine.container": harness.Replace})
	tf.Config(original + machineHCL("other"))
	tf.Run("import", "juju_machine.other", tf.Model+":first").ExpectError("MODEL:MACHINE_ID:NAME")
}

func TestMachine_guard(t *testing.T) {
	tf := harness.New(t, harness.SandboxCloud)
	tf.Juju.AddModel(tf.Model)
	const database = `
		resource "juju_application" "db" {
		  model    = local.model
		  name     = "db"
		  machines = [juju_machine.data.machine_id]
		  charm { name = "db" }
		}`
	disks := machineHCL("disks", `name = "disks"`, `disks = "loop,2,1G"`)
	tf.ApplyOnly(database + machineHCL("data") + disks)
	tf.Juju.Settle(tf.Model)

	tf.PlanFails(database+machineHCL("data", `constraints = "mem=8G"`)+machineHCL("disks", `name = "disks"`, `disks = "loop,3,1G"`),
		"Refusing to replace machine", "data/0", "constraints", "allow_data_loss").ExpectError(`Refusing to replace machine "disks"`, "disk ", "disks")

	// Juju would remove the machine with the old unit.
	tf.PlanFails(edited(t, database, `name     = "db"`, "name = \"db2\"\nallow_data_loss = true")+machineHCL("data")+disks,
		"along with its last unit", "Replace the juju_machine too")

	// A new machine like the one with storage replaces nothing, but a tainted one does, named or not.
	tf.Plan(database+machineHCL("data")+machineHCL("alike")+machineHCL("disks", `name = "disks"`, `disks = "1024M,loop,2"`)).Expect("juju_machine.alike", harness.Create)
	rewriteMachineState(tf, func(instance, attributes map[string]any) {
		if attributes["machine_id"] != nil {
			instance["status"] = "tainted"
		}
	})
	tf.PlanFails(database+machineHCL("data")+disks, "Refusing to replace machine", "data/0", "tainted").ExpectError(`machine "disks"`, "tainted")

	old := tf.Attr("juju_machine.data", "machine_id")
	tf.Apply(database + machineHCL("data", `allow_data_loss = true`))
	expectMachinesManaged(t, tf, 1)
	replacement := tf.Attr("juju_machine.data", "machine_id")
	if replacement == old {
		t.Errorf("the tainted machine %s was not replaced", old)
	}
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").Units["db/1"].Machine, replacement)
}

func TestMachine_removalIsNotForced(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl, destroyWarnings)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, "hook failed: install"))
	tf.Config(machineHCL("this"))
	tf.Import("juju_machine.this", tf.Model+":0")
	tf.ApplyOnly(machineHCL("this", expiringHCL("delete")))

	// While there is a container that the plan did not show, not even the units are touched.
	tf.Config("")
	tf.Run("plan", "-out=saved").ExpectSuccess()
	machines := machinemanager.NewClient(tf.Juju.Conn(tf.Model))
	_, err := machines.AddMachines([]params.AddMachineParams{{ParentId: "0", ContainerType: "lxd", Jobs: []model.MachineJob{model.JobHostUnits}}})
	tf.Must(err)
	tf.Run("apply", "saved").ExpectError("Cannot delete machine", "0/lxd/0")
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyUnit"], 0)
	_, err = machines.DestroyMachinesWithParams(false, false, false, nil, "0/lxd/0")
	tf.Must(err)
	tf.Must(tf.Sandbox.Settle(tf.Model))

	tf.ApplyFails("", "Cannot delete machine", "web/0", "hook failed: install", "force_destroy")
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyUnit"], 1)
	expectMachinesManaged(t, tf, 1)

	tf.ApplyOnly(machineHCL("this", `force_destroy = true`, `force_no_wait = true`))
	tf.Destroy()
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), nil)
}

func TestMachine_faults(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	const add = "MachineManager.AddMachines"
	alike := func(count int) string { return machineHCL("alike", fmt.Sprint("count = ", count)) }

	tf.Front.Inject(faultproxy.Rule{Call: add, Params: "lxd", Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: add, Fault: faultproxy.Drop()})
	lost := tf.Front.Inject(faultproxy.Rule{Call: add, Skip: 1, Times: 2, Fault: faultproxy.LoseReply()})
	container := machineHCL("container", `placement = "lxd:${juju_machine.alike[0].machine_id}"`)
	tf.ApplyOnly(container + alike(4))
	harness.Equal(t, lost.Hits(), 2)
	expectMachinesManaged(t, tf, 5)

	withheld := silenceAfter(tf, faultproxy.Rule{Call: add})
	tf.StartApply(container + alike(5)).Await(withheld).Interrupt().Wait()
	expectMachinesManaged(t, tf, 6)
	harness.Equal(t, tf.Tainted(), nil)

	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Front.Inject(faultproxy.Rule{Call: "Annotations.Set", Fault: faultproxy.Refuse("", "annotations are off")})
	plan := func(limit string) string {
		return container + alike(5) + machineHCL("noted", `annotations = { a = "b" }`) +
			machineHCL("slow", `wait_for_hostname = true`, `timeouts { create = "`+limit+`" }`)
	}
	tf.ApplyFails(plan(expiring)+machineHCL("refused", `placement = "rack=7"`), "unknown placement directive").
		ExpectError("annotations are off").ExpectError("timed out", "hostname")
	expectMachinesManaged(t, tf, 8)
	harness.Equal(t, tf.Tainted(), []string{"juju_machine.noted", "juju_machine.slow"})

	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	tf.Front.Inject(faultproxy.Rule{Call: "MachineManager.DestroyMachineWithParams", Fault: faultproxy.LoseReply()})
	tf.Apply(plan("5m"))
	expectMachinesManaged(t, tf, 8)
}

func TestMachine_invalid(t *testing.T) {
	tf := harness.New(t)
	tf.Config(machineHCL("placed", `placement = "3"`) + machineHCL("both", `base = "ubuntu@24.04"`, `series = "jammy"`) +
		machineHCL("manual", `ssh_address = "host.example.com"`, `constraints = "mem=1G"`) + machineHCL("keyed", `public_key_file = "key.pub"`))
	tf.Run("validate").ExpectError("placement", "unless it is a container").ExpectError("series", "ubuntu@22.04").
		ExpectError("constraints cannot be set together with ssh_address").ExpectError("needs private_key_file").ExpectError("no effect without ssh_address")
}
