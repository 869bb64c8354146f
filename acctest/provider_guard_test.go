package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestGuard_refusesToLoseStorage(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Kubernetes, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm)
	tf.ApplyOnly(plan)
	waysOn := []string{"Refusing to replace", "data/0", "terraform untaint", "allow_data_loss", "JUJU_ALLOW_DATA_LOSS"}
	tf.PlanFails(edited(t, plan, `name       = "db"`, `name = "db2"`), append(waysOn, "a change to name")...)
	tf.PlanFails(edited(t, plan, "local.machine_cloud", "local.kubernetes_cloud"), append(waysOn, "replace model", "a change to cloud")...)

	tf.Config(plan)
	tf.Run("taint", modelAddress).ExpectSuccess()
	tf.Run("plan").ExpectError(append(waysOn, "replace model", "tainted")...)
	tf.Run("untaint", modelAddress).ExpectSuccess()
	tf.Run("taint", dbAddress).ExpectSuccess()
	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	tf.Run("plan").ExpectError(append(waysOn, "replace application", "tainted")...)

	// The guard never fails open.
	tf.Front.SetMode(faultproxy.Refusing)
	tf.Setenv("JUJU_CONNECTION_TIMEOUT", "0.2")
	tf.Run("plan", "-refresh=false").ExpectError("Refusing to replace", "would be lost: data")
	tf.Front.SetMode(faultproxy.Up)
	tf.Unsetenv("JUJU_CONNECTION_TIMEOUT", "JUJU_SKIP_PLAN_CHECKS")

	tf.Setenv("JUJU_ALLOW_DATA_LOSS", "true")
	tf.Plan(plan).Expect(dbAddress, harness.Replace)
	tf.Unsetenv("JUJU_ALLOW_DATA_LOSS")
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
	tf.Apply(harness.MachineModel + appHCL("db", dbCharm, "allow_data_loss = true"))
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/1"})

	// Taking it out of the configuration is a request to destroy it.
	tf.ApplyOnly(plan)
	tf.ApplyOnly(harness.MachineModel)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}
