package acctest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/core/instance"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

const (
	preventDestroyHCL    = "lifecycle { prevent_destroy = true }"
	storeCharm           = `name = "store"`
	detachableStorageHCL = `storage_directives = { data = "lxd,1,1G" }`
)

func applicationSubject(tf *harness.Test, name string) string {
	return fmt.Sprintf("application %q in model %q", name, tf.Model)
}

func onMachinesHCL(labels ...string) string {
	return "machines = [juju_machine." + strings.Join(labels, ".machine_id, juju_machine.") + ".machine_id]"
}

// orderedMachinesHCL declares machines that Juju numbers in the order of their labels.
func orderedMachinesHCL(labels ...string) (hcl string) {
	after := ""
	for _, label := range labels {
		hcl += ownResourceHCL("juju_machine", label, fmt.Sprintf("name = %q", label), after)
		after = "depends_on = [juju_machine." + label + "]"
	}
	return hcl
}

// startIdleMachine applies a configuration and waits for its machine, since Juju picks only one whose hardware it knows.
func startIdleMachine(tf *harness.Test, hcl string) {
	tf.ApplyOnly(hcl)
	tf.Juju.Settle(tf.Model)
}

// unitOn returns an application's unit on a machine and that unit's storage, written like "unit db/0" and "storage data/0".
func unitOn(inventory harness.Inventory, name, machine string) (objects []string) {
	for _, object := range inventory.Objects() {
		if details := inventory[object]; details.Application == name && details.Machine == machine {
			objects = append(objects, object.String())
		}
	}
	return objects
}

// deployOutside deploys a unit onto a machine behind Terraform's back.
func deployOutside(tf *harness.Test, name, charm, machine string) {
	tf.Juju.Settle(tf.Model) // Juju places nothing on a machine that has not started.
	tf.Juju.DeployUnits(tf.Model, name, charm, 1, &instance.Placement{Scope: instance.MachineScope, Directive: machine})
}

func TestLoss_movingEveryUnitNeedsAnAllowance(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	base := harness.MachineModel + orderedMachinesHCL("a", "b")
	tf.ApplyOnly(base + appHCL("db", dbCharm, onMachinesHCL("a"), preventDestroyHCL))
	refusal := []string{"Refusing to move every unit of " + applicationSubject(tf, "db"), "db/0", "data/0"}
	expectRefusal(t, tf, base+appHCL("db", dbCharm, `placement = "lxd"`, preventDestroyHCL), refusal)

	moved := base + appHCL("db", dbCharm, onMachinesHCL("b"), preventDestroyHCL)
	tf.Setenv(allowLossVariable, fmt.Sprintf("%s/web,%s/db2,%s-other/db,%s-other/*", tf.Model, tf.Model, tf.Model, tf.Model))
	expectRefusal(t, tf, moved, refusal)
	tf.Setenv(allowLossVariable, "db")
	expectRefusal(t, tf, moved, []string{allowLossVariable})

	summary, loss := "The plan removes units of "+applicationSubject(tf, "db"), []string{"unit db/0", "storage data/0", "machine 0"}
	for _, value := range []string{"elsewhere/web," + tf.Model + "/db", tf.Model + "/*"} {
		tf.Setenv(allowLossVariable, value)
		planLoss(t, tf, moved).expectWarning(summary, loss...)
	}
	tf.Unsetenv(allowLossVariable)
	expectRefusal(t, tf, moved+`provider "juju" { allow_data_loss = ["${local.model}/web"] }`, refusal)
	planLoss(t, tf, moved+`provider "juju" { allow_data_loss = ["${local.model}/db"] }`).
		expectWarning(summary, loss...).expectApplied().expectGone(loss...)
}

// A machine that is still to be made is unknown at plan, so the refusal may come only at apply.
func TestLoss_movingEveryUnitToANewMachine(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	tf.ApplyOnly(harness.MachineModel + orderedMachinesHCL("a") + appHCL("db", dbCharm, onMachinesHCL("a")))
	tf.Juju.Settle(tf.Model)
	run := startLossRun(t, tf, harness.MachineModel+orderedMachinesHCL("a", "b")+appHCL("db", dbCharm, onMachinesHCL("b")))
	refusal := "Refusing to move every unit of " + applicationSubject(tf, "db")
	if run.plan.failed() {
		expectJSONError(t, run.plan, refusal, "data/0")
		return
	}
	run.expectWarning("The plan removes units of "+applicationSubject(tf, "db"), "unit db/0", "storage data/0").
		expectStopped(refusal, "data/0")
}

func TestLoss_allowanceForOneMachineOrModel(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.Secrets), destroyWarnings)
	hcl := harness.MachineModel + orderedMachinesHCL("spare") + ownResourceHCL("juju_secret", "token", `value = { token = "x" }`)
	tf.ApplyOnly(hcl)
	deployOutside(tf, "db", "db", "0")
	const replaceMachine, replaceModel = "-replace=juju_machine.spare", "-replace=" + modelAddress

	tf.Setenv(allowLossVariable, tf.Model+"/1")
	expectRefusal(t, tf, hcl, []string{"Refusing to replace machine", "data/0"}, replaceMachine)
	for _, name := range []string{"0", "spare"} {
		tf.Setenv(allowLossVariable, tf.Model+"/"+name)
		planLoss(t, tf, hcl, replaceMachine).expectWarning("The plan replaces machine", "unit db/0", "storage data/0")
	}
	expectRefusal(t, tf, hcl, []string{fmt.Sprintf("Refusing to replace model %q", tf.Model), "data/0"}, replaceModel)
	tf.Setenv(allowLossVariable, tf.Model+"/*")
	planLoss(t, tf, hcl, replaceModel).expectWarning(fmt.Sprintf("The plan replaces model %q", tf.Model),
		"application db", "unit db/0", "storage data/0", "machine 0", "secret "+tf.Attr("juju_secret.token", "secret_id")).
		expectApplied()
}

func TestLoss_noAdviceToDestroyWhenCreating(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	tf.ApplyOnly(harness.MachineModel)
	tf.Config(harness.MachineModel + appHCL("db", dbCharm, `config = { prot = 1 }`))
	result := runWithJSON(t, tf, "plan")
	if strings.Contains(strings.ToLower(result.String()), "destroy") {
		t.Errorf("a plan that only creates speaks of destroying: %s", result)
	}
	expectJSONError(t, result, "prot")
}

func TestLoss_spareMachineLeavesTheDatabase(t *testing.T) {
	tf := harness.New(t, harness.IdleMachines, destroyWarnings)
	spare, db := orderedMachinesHCL("spare"), appHCL("db", dbCharm, preventDestroyHCL)
	startIdleMachine(tf, harness.MachineModel+spare)
	tf.ApplyOnly(harness.MachineModel + spare + db) // Juju puts the unit on the idle machine.
	harness.Equal(t, unitOn(tf.Juju.Inventory(), "db", "0"), []string{"storage data/0", "unit db/0"})

	run := planLoss(t, tf, harness.MachineModel+db).expectApplied().expectGone()
	if !slices.ContainsFunc(run.apply.warnings, func(d jsonDiagnostic) bool { return d.says("db/0") }) {
		t.Errorf("want a warning that db/0 keeps the machine, but %s", run)
	}
	harness.Equal(t, tf.State().Managed(), []string{dbAddress, modelAddress})
	tf.ExpectEmptyPlan()
}

// The setting on the machine lets it take units with storage. It does not override their applications' keep_storage.
func TestLoss_machineMayTakeUnitsWithStorage(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"allow_data_loss", "force_destroy"} {
		t.Run(setting, func(t *testing.T) {
			tf := harness.New(t, harness.IdleMachines, destroyWarnings)
			machine := ownResourceHCL("juju_machine", "spare", setting+" = true")
			kept := appHCL("kept", storeCharm, "keep_storage = true", detachableStorageHCL)
			startIdleMachine(tf, harness.MachineModel+machine)
			tf.ApplyOnly(harness.MachineModel + machine + kept)
			tf.Juju.Settle(tf.Model)
			deployOutside(tf, "guest", "store", "0")
			planLoss(t, tf, harness.MachineModel+kept).expectWarning("The plan destroys machine", "unit kept/0", "unit guest/0").
				expectApplied().expectGone("machine 0", "unit kept/0", "unit guest/0", "storage data/1")
		})
	}
}

func TestLoss_nodeLeavesWithItsCountedMachine(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	nodes := func(count int) string {
		const everyNode = "machines = juju_machine.node[*].machine_id"
		return harness.MachineModel + ownResourceHCL("juju_machine", "node", fmt.Sprint("count = ", count)) +
			appHCL("kept", storeCharm, everyNode, "keep_storage = true", detachableStorageHCL) +
			appHCL("db", storeCharm, everyNode, detachableStorageHCL) + appHCL("web", webCharm, everyNode)
	}
	tf.ApplyOnly(nodes(3))
	for _, step := range []struct{ count, parallelism int }{{2, 10}, {1, 1}} {
		id := tf.Attr(nodeAddress(step.count), "machine_id")
		run := planLoss(t, tf, nodes(step.count))
		run.applySaved(fmt.Sprint("-parallelism=", step.parallelism))
		keptUnit := unitOn(run.before, "kept", id)[1:]
		run.expectGone(slices.Concat(keptUnit, unitOn(run.before, "db", id), unitOn(run.before, "web", id),
			[]string{"machine " + id})...)
		run.expectNothingHidden().expectWarning("The plan removes units of "+applicationSubject(tf, "db"),
			unitOn(run.before, "db", id)...)
		harness.Equal(t, run.apply.errors, nil)
		tf.ExpectEmptyPlan()
	}
}

func TestLoss_scalingDownAndSwappingOneMachine(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	machines := harness.MachineModel + orderedMachinesHCL("a", "b", "c", "d")
	base := machines + appHCL("logger", loggerCharm) +
		integrationHCL("logs", sideHCL("db"), sideHCL("logger")+`; endpoint = "host"`)
	tf.ApplyOnly(base + appHCL("db", dbCharm, onMachinesHCL("a", "b", "c")))
	summary := "The plan removes units of " + applicationSubject(tf, "db")

	tf.Juju.Settle(tf.Model)
	loss := append(unitOn(tf.Juju.Inventory(), "db", "1"), "machine 1")
	for _, unit := range tf.Juju.Application(tf.Model, "db").Units {
		for subordinate := range unit.Subordinates {
			if unit.Machine == "1" {
				loss = append(loss, "unit "+subordinate)
			}
		}
	}
	planLoss(t, tf, base+appHCL("db", dbCharm, onMachinesHCL("a", "d", "c"))).expectWarning(summary, loss...).
		expectApplied().expectGone(loss...)

	// Without its integration the subordinate has no units.
	run := planLoss(t, tf, machines+appHCL("logger", loggerCharm)+appHCL("db", dbCharm, "units = 3"))
	var loggers []string
	for _, name := range run.before.Names(tf.Model, harness.UnitKind) {
		if strings.HasPrefix(name, "logger/") {
			loggers = append(loggers, "unit "+name)
		}
	}
	harness.Equal(t, len(loggers), 3)
	run.expectWarning("The plan destroys integration", loggers...).expectApplied().
		expectGone(append(loggers, "integration db:juju-info logger:host")...)

	for _, units := range []int{2, 0} {
		run := planLoss(t, tf, machines+appHCL("db", dbCharm, fmt.Sprint("units = ", units)))
		run.expectApplied()
		harness.Equal(t, len(run.after.Names(tf.Model, harness.UnitKind)), units)
		harness.Equal(t, len(run.after.Names(tf.Model, harness.StorageKind)), units)
		for _, named := range run.named() {
			if _, remains := run.after[named]; remains {
				t.Errorf("the plan named %s, which stays: %s", named, run)
			}
		}
	}
}

func TestLoss_lastUnitTakesItsMachine(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.MachineDisks), destroyWarnings)
	base := harness.MachineModel + ownResourceHCL("juju_machine", "a", `disks = "loop,1,1G"`, preventDestroyHCL)
	web := appHCL("web", webCharm, onMachinesHCL("a"))
	tf.ApplyOnly(base + web)
	loss := []string{"unit web/0", "machine 0", "disk 0/0"}
	planLoss(t, tf, base+appHCL("web", webCharm, "units = 0")).
		expectWarning("The plan removes units of "+applicationSubject(tf, "web"), loss...)

	// The machine may be gone before the other unit reaches it.
	newcomer := appHCL("shop", webCharm, onMachinesHCL("a"))
	expectRefusal(t, tf, base+appHCL("web", webCharm, "units = 0")+newcomer, []string{"machine"})
	expectRefusal(t, tf, base+newcomer, []string{"machine"})
	expectRefusal(t, tf, base+web, []string{"machine"}, "-replace="+webAddress)

	planLoss(t, tf, base).expectWarning("The plan destroys "+applicationSubject(tf, "web"), loss...).
		expectApplied().expectGone(append(loss, "application web")...)
	tf.Plan(base).Expect("juju_machine.a", harness.Create)
}

func TestLoss_replacedMachineNamesItsUnits(t *testing.T) {
	tf := harness.New(t, harness.IdleMachines, destroyWarnings)
	machine := ownResourceHCL("juju_machine", "a")
	hcl := harness.MachineModel + machine + appHCL("web", webCharm)
	startIdleMachine(tf, harness.MachineModel+machine)
	tf.ApplyOnly(hcl) // Juju puts the unit on the idle machine.
	planLoss(t, tf, hcl, "-replace=juju_machine.a").expectWarning("The plan replaces machine", "unit web/0")
	tf.Run("taint", "juju_machine.a").ExpectSuccess()
	planLoss(t, tf, hcl).expectWarning("The plan replaces machine", "unit web/0").expectApplied().
		expectGone("machine 0", "unit web/0")
}

func TestLoss_replacedHostTakesItsContainers(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers, destroyWarnings)
	web := appHCL("web", webCharm, `placement = "lxd:${juju_machine.a.machine_id}"`)
	tf.ApplyOnly(harness.MachineModel + ownResourceHCL("juju_machine", "a") + web)
	run := planLoss(t, tf, harness.MachineModel+ownResourceHCL("juju_machine", "a", `constraints = "mem=2G"`)+web)
	run.expectApplied().expectGone("machine 0", "machine 0/lxd/0", "unit web/0").
		expectWarning("The plan replaces machine", "unit web/0")
	harness.Equal(t, unitOn(run.after, "web", "1/lxd/0"), []string{"unit web/1"})
	tf.ExpectEmptyPlan()
}

// Whatever the cause of a replacement, one warning names all that goes, by the name that it has now.
func TestLoss_replacedApplicationNamesAllThatGoes(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.Secrets), destroyWarnings)
	hcl := harness.MachineModel + appHCL("db", dbCharm, "allow_data_loss = true") + appHCL("web", webCharm, "units = 0") +
		appHCL("logger", loggerCharm) + integrationHCL("db", sideHCL("db"), sideHCL("web")) +
		integrationHCL("logs", sideHCL("db"), sideHCL("logger")+`; endpoint = "host"`) +
		offerHCL("pg", "db", `name = "pg"`, `endpoints = ["db"]`) +
		ownResourceHCL("juju_secret", "token", `value = { token = "x" }`) +
		ownResourceHCL("juju_access_secret", "db", "secret_id = juju_secret.token.secret_id",
			"applications = [juju_application.db.name]") +
		elsewhere(harness.MachineModel+appHCL("client", webCharm, "units = 0")+
			integrationHCL("client", sideHCL("client"), "offer_url = juju_offer.pg.url"))
	tf.ApplyOnly(hcl)
	consumer := onlyConsumer(t, tf)
	summary := "The plan replaces " + applicationSubject(tf, "db")
	loss := []string{
		"unit db/0", "unit logger/0", "storage data/0", "machine 0", "integration db:db web:db", "integration db:juju-info logger:host",
		"offer pg", consumer, "secret grant " + tf.Attr("juju_secret.token", "secret_id") + " to db",
	}
	planLoss(t, tf, edited(t, hcl, `name       = "db"`, `name = "renamed"`)).expectWarning(summary, loss...)
	planLoss(t, tf, hcl, "-replace="+dbAddress).expectWarning(summary, loss...)
	planLoss(t, tf, hcl, "-replace=juju_offer.pg").expectWarning(`The plan replaces offer "pg"`, consumer)
	tf.Run("taint", dbAddress).ExpectSuccess()
	planLoss(t, tf, hcl).expectWarning(summary, loss...).expectApplied()
	tf.ExpectEmptyPlan()
	if again := onlyConsumer(t, tf); again == consumer {
		t.Errorf("want a new consumer, got the old %s", again)
	}
}

// onlyConsumer returns the one consumer of the model's offers, written like "consumer pg by model admin/other (relation 3)".
func onlyConsumer(t *testing.T, tf *harness.Test) string {
	t.Helper()
	consumers := tf.Juju.Inventory().Names(tf.Model, harness.ConsumerKind)
	if len(consumers) != 1 {
		t.Fatalf("want one consumer, got %q", consumers)
	}
	return "consumer " + consumers[0]
}

// The offer has no timeouts, so a provider that waited for the consumer to leave would outlast the harness's limit on a command.
func TestLoss_consumerOutsideTheRunStopsTheApply(t *testing.T) {
	t.Parallel()
	for _, cause := range []string{"-replace=" + dbAddress, "-destroy"} {
		t.Run(cause, func(t *testing.T) {
			tf := harness.New(t, harness.Machines, destroyWarnings)
			hcl := harness.MachineModel + appHCL("db", dbCharm, "allow_data_loss = true") +
				offerHCL("pg", "db", `name = "pg"`, `endpoints = ["db"]`)
			tf.ApplyOnly(hcl)
			tf.Juju.AddModel(outsideModel(tf))
			tf.Juju.Deploy(outsideModel(tf), outsideConsumer, "web")
			tf.Juju.Relate(outsideModel(tf), outsideConsumer, tf.Juju.Consume(outsideModel(tf), tf.Attr("juju_offer.pg", "url"), "pg"))
			consumer, verb := onlyConsumer(t, tf), "The plan replaces "
			if cause == "-destroy" {
				verb = "The plan destroys "
			}
			planLoss(t, tf, hcl, cause).expectWarning(verb+`offer "pg"`, consumer).
				expectWarning(verb+applicationSubject(tf, "db"), consumer).
				expectStopped(outsideModel(tf))
			tf.ExpectEmptyPlan()
		})
	}
}

const tenantProviderHCL = `
provider "juju" {}
provider "juju" { alias = "tenant" }
`

// Each alias is a process of its own, which cannot hear that the other replaces something. So the
// first apply may leave work for a second, but it removes nothing that the plan did not name.
func TestLoss_modelReplacedUnderAnotherAlias(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.Secrets), destroyWarnings)
	hcl := tenantProviderHCL + harness.MachineModel + appHCL("web", webCharm, "provider = juju.tenant") +
		ownResourceHCL("juju_secret", "token", "provider = juju.tenant", `value = { token = "x" }`)
	tf.ApplyOnly(hcl)
	renamed := edited(t, hcl, "name = local.model", `name = "${local.model}-b"`)
	run := planLoss(t, tf, renamed).expectWarning(fmt.Sprintf("The plan replaces model %q", tf.Model),
		"application web", "unit web/0", "machine 0", "secret "+tf.Attr("juju_secret.token", "secret_id"))
	run.applySaved()
	run.expectNothingHidden()
	tf.Apply(renamed)
	after := tf.Juju.Inventory()
	harness.Equal(t, after.Names(tf.Name("b"), harness.UnitKind), []string{"web/0"})
	harness.Equal(t, after.Names(tf.Name("b"), harness.SecretKind), []string{tf.Attr("juju_secret.token", "secret_id")})
}

func TestLoss_integrationUnderAnotherAlias(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	hcl := tenantProviderHCL + harness.MachineModel + appHCL("web", webCharm) + appHCL("db", dbCharm, "units = 0") +
		integrationHCL("db", sideHCL("web"), sideHCL("db"), "provider = juju.tenant")
	tf.ApplyOnly(hcl)
	planLoss(t, tf, hcl, "-replace="+webAddress).
		expectWarning("The plan replaces "+applicationSubject(tf, "web"), "unit web/0", "integration db:db web:db").expectApplied()
	tf.Apply(hcl)
	harness.Equal(t, tf.Juju.Inventory().Names(tf.Model, harness.IntegrationKind), []string{"db:db web:db"})
}

func TestLoss_savedGrowthRemovesNothing(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	tf.ApplyOnly(harness.MachineModel + appHCL("db", dbCharm))
	planLoss(t, tf, harness.MachineModel+appHCL("db", dbCharm, "units = 2")).
		meanwhile(func() { tf.Juju.Scale(tf.Model, "db", 3) }).expectStopped(exceedsThePlan, "db/2", "data/2")
}

func TestLoss_savedRemovalsStopAtWhatWasShown(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	db := func(units int) string {
		return harness.MachineModel + appHCL("db", dbCharm, fmt.Sprint("units = ", units))
	}
	spare := ownResourceHCL("juju_machine", "spare")
	tf.ApplyOnly(db(2))
	tf.Juju.Settle(tf.Model)
	tf.ApplyOnly(db(2) + spare)

	planLoss(t, tf, db(2)).meanwhile(func() { deployOutside(tf, "guest", "web", "2") }).expectStopped(exceedsThePlan, "guest/0")
	planLoss(t, tf, harness.MachineModel+spare).meanwhile(func() { tf.Juju.Relate(tf.Model, "db", "guest") }).
		expectStopped(exceedsThePlan, "db:db guest:db")
	planLoss(t, tf, db(1)+spare).meanwhile(func() { tf.Juju.Scale(tf.Model, "db", 3) }).expectStopped(exceedsThePlan, "db/2")

	// Without a refresh the plan goes by a state that has two units, where the controller has three.
	stale := startLossRun(t, tf, db(1)+spare, "-refresh=false")
	if stale.plan.failed() {
		expectJSONError(t, stale.plan, exceedsThePlan)
	} else if stale.applySaved(); stale.apply.failed() {
		expectJSONError(t, stale.expectGone().apply, exceedsThePlan)
	}
	stale.expectNothingHidden()

	// A new plan shows the rest, and so goes through.
	var leader string // With real agents it is whichever unit started first.
	for name, unit := range tf.Juju.Application(tf.Model, "db").Units {
		if unit.Leader {
			leader = name
		}
	}
	run := planLoss(t, tf, db(1)+spare).expectApplied()
	harness.Equal(t, run.after.Names(tf.Model, harness.UnitKind), []string{leader, "guest/0"})
}

func TestLoss_savedDestroyOfAModelStopsAtWhatWasShown(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	tf.ApplyOnly(harness.MachineModel)
	planLoss(t, tf, harness.MachineModel, "-destroy").meanwhile(func() { tf.Juju.Deploy(tf.Model, "guest", "db") }).
		expectStopped(exceedsThePlan, "guest/0", "data/0")
	planLoss(t, tf, harness.MachineModel, "-destroy").
		expectWarning(fmt.Sprintf("The plan destroys model %q", tf.Model), "application guest", "unit guest/0",
			"storage data/0", "machine 0").
		expectApplied()
}

func TestLoss_unitsToRemoveOfAnotherApplication(t *testing.T) {
	tf := harness.New(t, harness.Machines, destroyWarnings)
	tf.ApplyOnly(harness.MachineModel + appHCL("pg", dbCharm, "units = 3"))
	expectRefusal(t, tf, harness.MachineModel+appHCL("pg", dbCharm, "units = 2", `units_to_remove = ["db/1"]`),
		[]string{"db/1", "pg"})
	planLoss(t, tf, harness.MachineModel+appHCL("pg", dbCharm, "units = 2", `units_to_remove = ["pg/1"]`)).
		expectWarning("The plan removes units of "+applicationSubject(tf, "pg"), "unit pg/1").expectApplied()
	harness.Equal(t, tf.Juju.Units(tf.Model, "pg"), []string{"pg/0", "pg/2"})
}

// Juju puts the new unit on the idle machine, and then refuses to expose the application.
func TestLoss_rollbackLeavesAnOlderMachine(t *testing.T) {
	tf := harness.New(t, harness.IdleMachines, harness.Faults, destroyWarnings)
	base := harness.MachineModel + ownResourceHCL("juju_machine", "spare", preventDestroyHCL)
	startIdleMachine(tf, base)
	const refusal = "says no"
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Expose", Fault: faultproxy.Refuse("not valid", "the controller "+refusal)})
	run := planLoss(t, tf, base+appHCL("web", webCharm, "expose {}"))
	run.applySaved()
	run.expectGone()
	said := slices.Concat(run.apply.errors, run.apply.warnings)
	if !slices.ContainsFunc(said, func(d jsonDiagnostic) bool { return d.says(refusal) }) {
		t.Errorf("want the apply to report the refusal, but %s", run)
	}
	tf.Apply(base + appHCL("web", webCharm))
	harness.Equal(t, tf.Juju.Inventory().Names(tf.Model, harness.MachineKind), []string{"0"})
}

func TestLoss_destroyTakesOneRun(t *testing.T) {
	t.Parallel()
	for _, parallelism := range []string{"-parallelism=1", "-parallelism=10"} {
		t.Run(parallelism, func(t *testing.T) {
			tf := harness.New(t, harness.Machines, destroyWarnings)
			tf.ApplyOnly(newEstate(tf).hcl())
			tf.Juju.Inventory() // It lets the agents of all three models finish.
			run := planLoss(t, tf, newEstate(tf).hcl(), "-destroy")
			// The saved plan gives the warnings. The apply is the command that users run, which first makes an ordinary plan.
			tf.Destroy(parallelism)
			run.after = tf.Juju.Inventory()
			harness.Equal(t, run.after.Objects(), nil)
			run.expectNothingHidden()
		})
	}
}

// What a removal would take is asked only of a plan that removes something.
func TestLoss_unchangedPlanAsksNothingMore(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Kubernetes, harness.Faults, destroyWarnings)
	tf.ApplyOnly(newEstate(tf).hcl())
	tf.Juju.Inventory() // It lets the agents of all three models finish.
	tf.Front.ResetCounts()
	tf.ExpectEmptyPlan().ExpectNoWarnings()
	// That is 11 calls for the 8 applications, 2 for each of the 3 models, and one list each of models, offers and secrets.
	const most = 20
	if counts := tf.Front.Counts(); counts.TotalCalls() > most {
		t.Errorf("an unchanged plan made %d calls, want at most %d: %v", counts.TotalCalls(), most, counts.Calls)
	}
}
