package acctest

import (
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestGuard_refusesToLoseStorage(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.Faults)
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

	// Taking it out of the plan is a request to destroy it.
	tf.ApplyOnly(plan)
	tf.ApplyOnly(harness.MachineModel)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}

// Removal is slow here, so the new application meets the old one unless Delete waits.
func TestReplacement_rebuildsDependants(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Terraform("0.15.2"))
	plan := harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm) +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("web", "web", `endpoints = ["website"]`)
	tf.ApplyOnly(plan)
	tf.Run("plan", "-replace="+dbAddress).ExpectError("Refusing to replace", "-replace")
	tf.Must(tf.Sandbox.SetAgentDelay(tf.Model, 100*time.Millisecond))
	tf.Apply(plan, "-replace="+webAddress)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1"})
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "db") && tf.Juju.Offers(tf.Model)["web"] != nil, true)

	tf.Plan(edited(t, plan, `name       = "web"`, `name = "shop"`)).ExpectWarning("replaces application", `integration "db:db web:db"`, `offer "web"`)
}

// With `model`, the dependants of a replaced model see no change in their own config.
func TestReplacement_ofAModelNamedByName(t *testing.T) {
	tf := harness.New(t)
	plan := harness.MachineModel + edited(t, appHCL("web", webCharm), "model_uuid = juju_model.this.uuid", "model = juju_model.this.name")
	tf.ApplyOnly(plan)
	old := tf.Juju.UUID(tf.Model)
	tf.Run("taint", modelAddress).ExpectSuccess()
	applyExactly(tf, plan, harness.Actions{modelAddress: harness.Replace, webAddress: harness.Replace})
	harness.Equal(t, tf.Juju.HasModel(old), false)
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"web"})
}
