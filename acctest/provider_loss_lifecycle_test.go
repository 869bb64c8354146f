package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
)

const createFirstHCL = "lifecycle { create_before_destroy = true }"

// planAndApplyLoss saves a plan, calls meanwhile if it is set, and applies the plan. Either may fail.
func planAndApplyLoss(t *testing.T, tf *harness.Test, hcl string, meanwhile func(), args ...string) *lossRun {
	t.Helper()
	run := planLoss(t, tf, hcl, args...)
	if meanwhile != nil {
		run.meanwhile(meanwhile)
	}
	run.applySaved()
	return run
}

func expectStorageStays(t *testing.T, run *lossRun) {
	t.Helper()
	for _, object := range run.vanished() {
		if object.Kind == harness.StorageKind {
			t.Errorf("%s was destroyed", object)
		}
	}
}

func TestLoss_createBeforeDestroyStopsAtTheGate(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	hcl := harness.MachineModel + appHCL("db", dbCharm, "units = 0", createFirstHCL)
	tf.ApplyOnly(hcl)
	planAndApplyLoss(t, tf, edited(t, hcl, `name       = "db"`, `name = "renamed"`), func() {
		tf.Juju.Scale(tf.Model, "db", 1)
		tf.Juju.Settle(tf.Model)
	}).expectNothingHidden()
}

func TestLoss_createBeforeDestroyGuardsATaintedObject(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	hcl := harness.MachineModel + appHCL("db", dbCharm, createFirstHCL)
	tf.ApplyOnly(hcl)
	tf.Run("taint", dbAddress).ExpectSuccess()
	expectStorageStays(t, planAndApplyLoss(t, tf, edited(t, hcl, `name       = "db"`, `name = "renamed"`), nil))
}

func TestLoss_createBeforeDestroyKeepsAMachinesAllowance(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	hcl := func(mem string) string {
		return harness.MachineModel + appHCL("db", dbCharm, onMachinesHCL("a")) +
			ownResourceHCL("juju_machine", "a", `constraints = "mem=`+mem+`"`, "allow_data_loss = true", createFirstHCL)
	}
	tf.ApplyOnly(hcl("1G"))
	tf.Apply(hcl("2G"))
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/1"})
}

func TestLoss_keepStorageSetWhileTheMachineGoes(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	nodes := func(count int, keep bool) string {
		return harness.MachineModel + ownResourceHCL("juju_machine", "node", fmt.Sprint("count = ", count), "force_destroy = true") +
			appHCL("db", storeCharm, "machines = juju_machine.node[*].machine_id", detachableStorageHCL, fmt.Sprint("keep_storage = ", keep))
	}
	tf.ApplyOnly(nodes(2, false))
	tf.PlanFails(nodes(1, true), "would be removed with its machine", "Apply keep_storage first")
	tf.ApplyOnly(nodes(2, true))
	expectStorageStays(t, planAndApplyLoss(t, tf, nodes(1, true), nil))
	harness.Equal(t, len(tf.Juju.Units(tf.Model, "db")), 1)
}

func TestLoss_survivorLeavesBeforeTheApply(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers)
	db := func(units int, placement string) string {
		return harness.MachineModel + appHCL("db", dbCharm, fmt.Sprint("units = ", units), placement)
	}
	tf.ApplyOnly(db(1, ""))
	tf.ApplyOnly(db(2, `placement = "0,lxd"`))
	expectStorageStays(t, planAndApplyLoss(t, tf, db(1, `placement = "lxd"`), func() {
		tf.Juju.Scale(tf.Model, "db", 1)
		tf.Juju.Settle(tf.Model)
	}))
}

func TestLoss_taintedMachineWithoutRefresh(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	hcl := harness.MachineModel + ownResourceHCL("juju_machine", "a")
	tf.ApplyOnly(hcl)
	deployOutside(tf, "guest", "web", "0")
	tf.Run("taint", "juju_machine.a").ExpectSuccess()
	planAndApplyLoss(t, tf, hcl, nil, "-refresh=false").expectNothingHidden()
}

func TestLoss_skipFailedDeletionKeepsWhatTheGateSaved(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	base := harness.MachineModel + `provider "juju" { skip_failed_deletion = true }` + "\n"
	tf.ApplyOnly(base + appHCL("db", dbCharm, "units = 0"))
	planAndApplyLoss(t, tf, base, func() { tf.Juju.Scale(tf.Model, "db", 1) })
	tf.ExpectInState(dbAddress)
}

func TestLoss_secondDestroyOfAStuckApplication(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	hcl := func(settings ...string) string {
		return harness.MachineModel + ownResourceHCL("juju_machine", "a") + appHCL("web", webCharm, append(settings, onMachinesHCL("a"))...)
	}
	tf.ApplyOnly(hcl(expiringHCL("delete")))
	tf.Juju.Settle(tf.Model)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, `hook failed: "stop"`))
	tf.Run("destroy", "-auto-approve").ExpectError("force_destroy")
	tf.ApplyOnly(hcl("force_destroy = true", "force_no_wait = true"))
	tf.Destroy()
}

func TestLoss_intoAContainerOnTheSameMachine(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers)
	base := harness.MachineModel + ownResourceHCL("juju_machine", "a")
	tf.ApplyOnly(base + appHCL("web", webCharm, "placement = juju_machine.a.machine_id"))
	tf.Juju.Settle(tf.Model)
	tf.Apply(base + appHCL("web", webCharm, `placement = "lxd:${juju_machine.a.machine_id}"`))
	harness.Equal(t, tf.Attr(webAddress, "machines.0"), "0/lxd/0")
}

func TestLoss_entryMeansTheApplicationBeforeAMachineOfItsName(t *testing.T) {
	tf := harness.New(t, harness.IdleMachines)
	base := harness.MachineModel + appHCL("other", dbCharm) + appHCL("db", dbCharm, "units = 0")
	machine := ownResourceHCL("juju_machine", "db", `name = "db"`)
	startIdleMachine(tf, harness.MachineModel+machine)
	tf.ApplyOnly(base + machine)
	tf.Setenv(allowLossVariable, tf.Model+"/db")
	expectStorageStays(t, planAndApplyLoss(t, tf, base, nil))
	harness.Equal(t, tf.Juju.Units(tf.Model, "other"), []string{"other/0"})
}

// A plan without a refresh must not be taken for the one that Terraform makes during apply, in which an update may replace.
func TestLoss_preventDestroyHoldsWithoutARefresh(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	apps := harness.MachineModel + appHCL("web", webCharm, "units = 0") +
		appHCL("db", dbCharm, "units = 0") + appHCL("other", dbCharm, "units = 0")
	related := func(database string) string {
		return apps + integrationHCL("db", sideHCL("web"), sideHCL(database), "lifecycle { prevent_destroy = true }")
	}
	tf.ApplyOnly(related("db"))
	tf.Config(related("other"))
	tf.Run("apply", "-auto-approve", "-refresh=false").ExpectError("prevent_destroy")
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
}

// The old container does not keep its host alive for the new one, since it is removed first.
func TestLoss_replacedContainerNeedsAHostThatLosesItsLastUnit(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers)
	hcl := func(mem string, units int) string {
		return harness.MachineModel + ownResourceHCL("juju_machine", "host") +
			ownResourceHCL("juju_machine", "box", `placement = "lxd:${juju_machine.host.machine_id}"`, `constraints = "mem=`+mem+`"`) +
			appHCL("web", webCharm, "placement = juju_machine.host.machine_id", fmt.Sprint("units = ", units))
	}
	tf.ApplyOnly(hcl("1G", 1))
	tf.PlanFails(hcl("2G", 0), `Cannot plan machine`, "along with its last unit")
	tf.Apply(hcl("1G", 0))
	harness.Equal(t, tf.Juju.Inventory().Names(tf.Model, harness.MachineKind), []string{"0", "0/lxd/0"})
}
