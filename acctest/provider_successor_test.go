package acctest

import (
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// referringMachineHCL declares a machine that refers to juju_model.this, and so is made and replaced along with it.
func referringMachineHCL(label string, arguments ...string) string {
	return strings.Replace(machineHCL(label, arguments...), "model = local.model", "model_uuid = juju_model.this.uuid", 1)
}

const fastPoolHCL = `
resource "juju_storage_pool" "fast" {
  model_uuid       = juju_model.this.uuid
  name             = "fast"
  storage_provider = "rootfs"
}
`

func TestSuccessor_inTheSameModel(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.PlanWarnings)
	scene := harness.MachineModel + referringMachineHCL("host", `base = "ubuntu@22.04"`) + referringMachineHCL("box",
		`base = "ubuntu@22.04"`)
	names := []string{"assumes", "late", "machine", "moved", "new-model", "other-base", "pool", "sidecar"}
	for _, name := range names {
		scene += appHCL(name, webCharm, "units = 0")
	}
	tf.ApplyOnly(scene)

	otherBase := `base = "` + tf.OtherBase() + `"`
	newBox := otherBase + "\nplacement = \"lxd:77\"\n" + ifCan(tf, transport.MachineDisks, `disks = "slow,1G"`)
	doomed := []mistake{
		{appHCL("machine", dbCharm, `machines = ["99"]`, "config = { prot = 1 }"), []string{`application "machine"`,
			`no machine "99"`}},
		{"", []string{`application "machine"`, `no option "prot"`}},
		{appHCL("pool", dbCharm, `storage_directives = { data = "slow" }`), []string{`application "pool"`,
			`no storage pool "slow"`}},
		{appHCL("sidecar", `name = "web-k8s"`), []string{`application "sidecar"`, "cannot run in a machine model"}},
		{appHCL("assumes", `name = "needs-k8s"`), []string{`application "assumes"`, "machine model, which lacks"}},
		{appHCL("other-base", `name = "db"; `+otherBase, "machines = [juju_machine.host.machine_id]"),
			[]string{`application "other-base"`, "runs ubuntu@22.04"}},
		{appHCL("late", dbCharm, "machines = [juju_machine.new.machine_id]", "config = { prot = 1 }"),
			[]string{`application "late"`, `no option "prot"`}},
		{edited(t, appHCL("moved", dbCharm), "model_uuid = juju_model.this.uuid", `model = "${local.model}-typo"`),
			[]string{`application "moved"`, "does not exist"}},
		{edited(t, appHCL("new-model", dbCharm, "config = { prot = 1 }"), "juju_model.this", "juju_model.new") +
			secondModelHCL(""),
			[]string{`application "new-model"`, `no option "prot"`}},
		{referringMachineHCL("box", newBox), []string{"Cannot plan machine", `no machine "77"`}},
	}
	if tf.Can(transport.MachineDisks) {
		doomed = append(doomed, mistake{"", []string{"Cannot plan machine", `no storage pool "slow"`}})
	}
	hosts := harness.MachineModel + referringMachineHCL("host", `base = "ubuntu@22.04"`) + referringMachineHCL("new", "")
	// A pool of that name in another model is of no help.
	other := edited(t, fastPoolHCL, "model_uuid       = juju_model.this.uuid", `model = "${local.model}-b"`, `"fast"`, `"slow"`)
	tf.Juju.AddModel(tf.Name("b"))
	tf.Config(hosts + other + planOfMistakes(doomed) + appHCL("fresh", dbCharm, `machines = ["99"]`, "config = { prot = 1 }"))
	result := tf.Run("apply", "-auto-approve")
	expectMistakes(result, doomed)
	result.ExpectError(`application "fresh"`, `no option "prot"`).ExpectWarning(`application "fresh"`, `no machine "99"`)
	harness.Equal(t, tf.Juju.Applications(tf.Model), names)

	// What the same plan makes is not missing.
	charm, constraints := dbCharm, "" // A real cloud may have only one architecture.
	if tf.Meets(harness.SandboxCloud) {
		charm, constraints = `name = "arm"`, `constraints = "arch=arm64"`
	}
	tf.Apply(hosts + fastPoolHCL + appHCL("late", charm, "machines = [juju_machine.arm.machine_id]") +
		referringMachineHCL("arm", constraints) +
		appHCL("pool", dbCharm, "units = 0", "storage_directives = { data = juju_storage_pool.fast.name }"))
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"late", "pool"})
}

func TestSuccessor_ofAModelAndInANewOne(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Kubernetes)
	contents := appHCL("web", webCharm, "units = 0") + inOldDialect(appHCL("disk", `name = "per-base"`, "units = 0")) +
		referringMachineHCL("host", "")
	tf.ApplyOnly(harness.MachineModel + contents)
	uuid := tf.Juju.UUID(tf.Model)

	tf.PlanFails(edited(t, harness.MachineModel, "local.machine_cloud", `"nonesuch"`)+contents, "Cannot plan model",
		`no cloud "nonesuch"`)
	wrong := edited(t, harness.MachineModel, "local.model", `"${local.model}-new"`, "cloud { name = local.machine_cloud }", `
		cloud {
		  name   = local.machine_cloud
		  region = "nowhere"
		}
		credential = "nobody"
		config     = { update-status-hook-interval = "often", uuid = "mine" }`)
	tf.PlanFails(wrong+contents, `no region "nowhere"`).ExpectError(`no credential "nobody"`).
		ExpectError(`does not accept this value for the model config key "update-status-hook-interval"`).
		ExpectError(`"uuid" is set by Juju`)

	tf.ApplyFails(harness.KubernetesModel+edited(t, contents, webCharm+"\n  }", webCharm+"\n  }\nconfig = { titel = 1 }"),
		`no option "titel"`).
		ExpectError(`application "disk"`, "is for machines").ExpectError("Cannot plan machine", "has no machines")
	harness.Equal(t, tf.Juju.UUID(tf.Model), uuid)
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"disk", "web"})
}
