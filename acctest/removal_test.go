package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// A status is as large as the model, so a removal that polled it would make a large destroy quadratic.
func TestRemoval_waitsWithoutReadingTheModel(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl, harness.Terraform("1.3"))
	stack := func(i int) string {
		db, web := fmt.Sprint("db", i), fmt.Sprint("web", i)
		return appHCL(db, dbCharm, "allow_data_loss = true") + appHCL(web, webCharm) +
			integrationHCL(db, sideHCL(web), sideHCL(db)) + offerHCL(db, db, `endpoint = "db"`)
	}
	tf.ApplyOnly(harness.MachineModel + stack(0) + stack(1) + stack(2))

	// The status that an apply reads at its start must not make a replaced object look like a namesake.
	replaced := tf.ApplyOnly(harness.MachineModel+stack(0)+stack(1)+stack(2), "-replace=juju_application.db0")
	for _, warning := range replaced.Warnings {
		harness.Equal(t, warning.Summary, fmt.Sprintf(`The plan replaces application "db0" in model %q`, tf.Model))
	}

	tf.Must(tf.Sandbox.Settle(tf.Model))
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Front.ResetCounts()
	polled := tf.Front.Inject(faultproxy.Rule{Call: "Application.SetRelationsSuspended", Skip: 3})
	apply := tf.StartApply(harness.MachineModel, "-refresh=false").Await(polled.Reached())
	harness.Equal(t, len(tf.Juju.Applications(tf.Model)), 6)
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
	harness.Equal(t, tf.Front.Counts().Calls["Client.FullStatus"], 1)
}

func TestRemoval_stuckRelation(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	applications := harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm)
	tf.ApplyOnly(applications + integrationHCL("db", sideHCL("web"), sideHCL("db"), expiringHCL("delete")))
	tf.Must(tf.Sandbox.Settle(tf.Model))
	unit := tf.Juju.Units(tf.Model, "web")[0]
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, unit, control.Error, `hook failed: "db-relation-departed"`))
	tf.ApplyFails(applications, "Cannot delete integration", "timed out", "held by "+unit, "db-relation-departed")
	harness.Equal(t, tf.Has("juju_integration.db"), true)

	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, unit, control.Active, ""))
	tf.Juju.Settle(tf.Model)
	tf.Apply(applications)
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "db"), false)
}
