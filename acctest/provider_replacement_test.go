package acctest

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// Removal is slow here, so the new application meets the old one unless Delete waits.
func TestReplacement_rebuildsDependants(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("0.15.2"))
	plan := harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm) +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("web", "web", `endpoints = ["website"]`)
	tf.ApplyOnly(plan)
	tf.Run("plan", "-replace="+dbAddress).ExpectError("Refusing to replace", "-replace")
	tf.Juju.SlowAgents(tf.Model, 100*time.Millisecond)
	tf.Apply(plan, "-replace="+webAddress)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1"})
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	tf.Juju.ExpectOffer(tf.Model, "web")

	tf.Plan(edited(t, plan, `name       = "web"`, `name = "shop"`)).ExpectWarning("replaces application", "integrations: db:db web:db", "offers: web")
}

// With `model`, the dependants of a replaced model see no change in their own config.
func TestReplacement_ofAModelNamedByName(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel + edited(t, appHCL("web", webCharm), "model_uuid = juju_model.this.uuid", "model = juju_model.this.name")
	tf.ApplyOnly(plan)
	old := tf.Juju.UUID(tf.Model)
	tf.Run("taint", modelAddress).ExpectSuccess()
	applyExactly(tf, plan, harness.Actions{modelAddress: harness.Replace, webAddress: harness.Replace})
	tf.Juju.ExpectNoModel(old)
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"web"})
}

// Without a moved block, Terraform deletes the object at the old address while it creates the one at the new.
func TestReplacement_newAddressWithoutAMovedBlock(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + appHCL("web", webCharm, "units = 0")
	moving := func(label string) string {
		return integrationHCL(label, sideHCL("web"), sideHCL("db")) + offerHCL(label, "db", `endpoint = "db"`) +
			edited(t, appHCL("spare", webCharm, "units = 0"), `"juju_application" "spare"`, fmt.Sprintf(`"juju_application" %q`, label))
	}
	tf.ApplyOnly(plan + moving("first"))

	// Create meets the old object alive.
	removals := []string{"Application.DestroyRelation", "Application.DestroyApplication", "ApplicationOffers.DestroyOffers"}
	for _, call := range removals {
		tf.Front.Inject(faultproxy.Rule{Call: call, Delay: time.Second})
	}
	tf.ApplyOnly(plan + moving("second"))

	// Delete first looks when the new object is already there.
	for _, call := range removals {
		tf.Front.Inject(faultproxy.Rule{Call: call, After: func() { time.Sleep(2 * time.Second) }})
	}
	tf.Front.Inject(faultproxy.Rule{Call: "Application.AddRelation", Delay: time.Second})
	tf.Front.Inject(faultproxy.Rule{Call: "Application.ApplicationsInfo", Delay: time.Second})
	tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.ApplicationOffers", Delay: time.Second})
	tf.Apply(plan + moving("third"))
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"db", "spare", "web"})
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	tf.Juju.ExpectOffer(tf.Model, "db")
}

// A new model's UUID is unknown, so only its own plan tells that the application
// of the same name in the old model is not being replaced.
func TestReplacement_sameNameInANewModel(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm)
	tf.ApplyOnly(plan)
	// The new model is planned while the old application is being read.
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Get", Delay: 3 * time.Second})
	other := edited(t, elsewhere(plan), `"juju_application" "db"`, `"juju_application" "other"`, "cloud {", "depends_on = [juju_model.this]\ncloud {")
	tf.Plan(plan + other).ExpectAll(harness.Actions{"juju_model.other": harness.Create, "juju_application.other": harness.Create})
}

// Terraform puts the stored value of what is ignored into the config, so the provider sees inputs that nobody wrote.
func TestReplacement_lifecycleSettings(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel +
		appHCL("db", dbCharm, "units = 1", "lifecycle { ignore_changes = [placement, constraints, config, charm[0].revision] }") +
		appHCL("web", webCharm, "lifecycle { create_before_destroy = true }") +
		appHCL("frozen", webCharm, "units = 1", "lifecycle { ignore_changes = all }") +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("web", "web", `endpoint = "website"`)
	tf.ApplyOnly(plan)
	tf.Juju.SetConstraints(tf.Model, "db", "mem=1G")
	plan = edited(t, plan, "units = 1", "units = 2", `name       = "web"`, `name = "shop"`)
	applyExactly(tf, plan, harness.Actions{
		dbAddress: harness.Update, webAddress: harness.Replace, "juju_integration.db": harness.Replace, "juju_offer.web": harness.Replace,
	})
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"db", "frozen", "shop"})
	harness.Equal(t, []int{len(tf.Juju.Units(tf.Model, "db")), len(tf.Juju.Units(tf.Model, "frozen"))}, []int{2, 1})
	harness.Equal(t, tf.Juju.Constraints(tf.Model, "db").Mem, new(uint64(1024)))
	tf.Juju.ExpectRelated(tf.Model, "shop", "db")
}
