package acctest

import (
	"fmt"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/front"
)

// Without a moved block, Terraform deletes the object at the old address while it creates the one at the new.
func TestAddresses_newAddressWithoutAMovedBlock(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + appHCL("web", webCharm, "units = 0")
	moving := func(label string) string {
		return integrationHCL(label, sideHCL("web"), sideHCL("db")) + offerHCL(label, "db", `endpoint = "db"`) +
			edited(t, appHCL("spare", webCharm, "units = 0"), `"juju_application" "spare"`, fmt.Sprintf(`"juju_application" %q`, label))
	}
	tf.ApplyOnly(plan + moving("first"))

	// Create meets the old object alive.
	removals := []string{"Application.DestroyRelation", "Application.DestroyApplication", "ApplicationOffers.DestroyOffers"}
	for _, call := range removals {
		tf.Front.Inject(front.Rule{Call: call, Delay: time.Second})
	}
	tf.ApplyOnly(plan + moving("second"))

	// Delete first looks when the new object is already there.
	for _, call := range removals {
		tf.Front.Inject(front.Rule{Call: call, After: func() { time.Sleep(2 * time.Second) }})
	}
	tf.Front.Inject(front.Rule{Call: "Application.AddRelation", Delay: time.Second})
	tf.Front.Inject(front.Rule{Call: "Application.ApplicationsInfo", Delay: time.Second})
	tf.Front.Inject(front.Rule{Call: "ApplicationOffers.ApplicationOffers", Delay: time.Second})
	tf.Apply(plan + moving("third"))
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"db", "spare", "web"})
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "db") && tf.Juju.Offers(tf.Model)["db"] != nil, true)
}

// A new model's UUID is unknown, so only its own plan tells that the namesake in the old model is not being replaced.
func TestAddresses_namesakeInANewModel(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm)
	tf.ApplyOnly(plan)
	// The new model is planned while the old application is being read.
	tf.Front.Inject(front.Rule{Call: "Application.Get", Delay: 3 * time.Second})
	other := edited(t, elsewhere(plan), `"juju_application" "db"`, `"juju_application" "other"`, "cloud {", "depends_on = [juju_model.this]\ncloud {")
	tf.Plan(plan + other).ExpectAll(harness.Actions{"juju_model.other": harness.Create, "juju_application.other": harness.Create})
}
