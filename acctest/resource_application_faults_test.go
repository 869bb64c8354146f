package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// Removing an application's last unit would remove a machine that was there before, so it is kept and finished later.
func TestApplication_createKeepsWhatItCannotRollBack(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm, "machines = juju_application.db.machines", "expose {}") +
		integrationHCL("db", sideHCL("web"), sideHCL("db"))
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Expose", Fault: faultproxy.Refuse("not valid", "the controller says no")})
	tf.ApplyFails(plan, "Cannot create integration", `"web", which was deployed earlier in this run but could not be fully set up`).
		ExpectWarning(`Could not finish application "web"`, "the controller says no")
	harness.Equal(t, tf.Tainted(), nil)
	applyExactly(tf, plan, harness.Actions{webAddress: harness.Update, "juju_integration.db": harness.Create})
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0"})
}

func TestApplication_updateStoresOnlyWhatHappened(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.ApplyOnly(harness.MachineModel + appHCL("web", webCharm))
	plan := harness.MachineModel + appHCL("web", webCharm, "config = { port = 81 }", `constraints = "mem=1G"`, "units = 2", "expose {}")
	tf.Front.Inject(faultproxy.Rule{Call: "Application.SetConstraints", Fault: faultproxy.Refuse("not valid", "the controller says no")})
	tf.ApplyFails(plan, `Cannot update application "web"`, "the controller says no").At("constraints")
	stored := tf.Attrs(webAddress)
	harness.Equal(t, []string{stored["config.port"], stored["constraints"], stored["units"], stored["expose.#"]}, []string{"81", "", "1", "0"})
	tf.Apply(plan, "-refresh=false")
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0", "web/1"})
}

func TestApplication_createWaitsForADyingOneOfTheSameName(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Faults)
	plan := harness.MachineModel + appHCL("web", webCharm)
	tf.ApplyOnly(plan)
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Juju.StartRemovingApplication(tf.Model, "web")
	look := tf.Front.Inject(faultproxy.Rule{Call: "Application.ApplicationsInfo", After: func() { _ = tf.Sandbox.ResumeAgents(tf.Model) }})
	tf.Apply(plan)
	harness.Equal(t, look.Hits(), 1)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1"})
}

func TestApplication_removalWithAStuckUnit(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.PlanWarnings)
	plan := harness.MachineModel + appHCL("web", webCharm, expiringHCL("delete"))
	tf.ApplyOnly(plan)
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, `hook failed: "stop"`))
	tf.ApplyFails(harness.MachineModel, `Cannot delete application "web"`, "web/0", "hook failed", "force_destroy")
	tf.Plan(plan).Expect(webAddress, harness.Replace).ExpectWarning("still removing")

	skipping := tf.Fork()
	skipping.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	skipping.Setenv("JUJU_SKIP_FAILED_DELETION", "true")
	skipping.ApplyOnly(harness.MachineModel).ExpectWarning("Could not delete", "web/0", "skip_failed_deletion")
	skipping.ExpectNotInState(webAddress)

	tf.ApplyOnly(harness.MachineModel + appHCL("web", webCharm, "force_destroy = true", "force_no_wait = true"))
	tf.Apply(harness.MachineModel)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}

// Juju deletes a revision when its last application leaves it, even while another is about to take it.
func TestApplication_charmIsDeletedJustBeforeItsUse(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	configuration := func(channel string) string {
		return inModelHCL("juju_application", "db", "units = 0", `charm {`, `name = "db"`, `base = "ubuntu@22.04"`,
			`channel = "`+channel+`"`, "}")
	}
	const deleted = `charm "ch:amd64/db-1" not found`
	answer := itemError("not found", deleted)
	if tf.Can(transport.DeployFromRepository) {
		answer = faultproxy.Answer(fmt.Sprintf(`{"Results":[{"Errors":[{"code":"not found","message":%q}]}]}`, deleted))
	}
	expectMet := faultEach(t, tf, answer, deployCall(tf))
	tf.Apply(configuration("14/stable")).ExpectNoWarnings()
	expectMet()

	tf.Front.ResetCounts()
	tf.Front.Inject(faultproxy.Rule{Call: "Application.SetCharm", Fault: faultproxy.Refuse("not found", deleted)})
	tf.Front.Inject(faultproxy.Rule{Call: "Application.SetCharm", Fault: faultproxy.Refuse("", "charm: not found or not alive")})
	tf.Apply(configuration("14/edge"))
	harness.Equal(t, tf.Front.Counts().Calls["Charms.AddCharm"], 3)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 3)
}
