package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

var shopPlan = harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm) +
	integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("db", "db", `endpoints = ["db"]`)

func TestDrift_removedObjectsArePlannedAgain(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.ApplyOnly(shopPlan)
	tf.Juju.RemoveRelation(tf.Model, "web", "db")
	tf.Juju.RemoveOffer(tf.Attr("juju_offer.db", "url"))
	tf.Juju.RemoveApplication(tf.Model, "web")
	missing := harness.Actions{webAddress: harness.Create, "juju_integration.db": harness.Create, "juju_offer.db": harness.Create}
	applyExactly(tf, shopPlan, missing)

	tf.Juju.DestroyModel(tf.Model)
	missing[modelAddress], missing[dbAddress] = harness.Create, harness.Create
	applyExactly(tf, shopPlan, missing)
	tf.Juju.ExpectRelated(tf.Model, "web", "db")

	// Without a refresh, Delete itself meets what has gone.
	tf.Juju.RemoveOffer(tf.Attr("juju_offer.db", "url"))
	tf.Juju.RemoveApplication(tf.Model, "web")
	tf.Destroy("-refresh=false")
	tf.ApplyOnly(shopPlan)
	tf.Juju.DestroyModel(tf.Model)
	tf.Destroy("-refresh=false")
}

// Juju also says "not found" of things other than the one that was asked about.
func TestDrift_anotherObjectsAbsenceRemovesNothing(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	db := harness.MachineModel + appHCL("db", dbCharm)
	tf.ApplyOnly(db + offerHCL("db", "db", `endpoint = "db"`))

	const otherModel = `model "11111111-2222-4333-8444-555555555555" not found`
	expectAllMet := faultEach(t, tf, faultproxy.Refuse("not found", otherModel), "ApplicationOffers.ListApplicationOffers")
	tf.ExpectEmptyPlan()
	expectAllMet()

	tf.Front.Inject(faultproxy.Rule{Call: "Application.Get", Fault: faultproxy.Refuse("not found", `space with ID "3" not found`)})
	tf.Run("plan").ExpectError(`Cannot read application "db"`, `pace with ID "3" not found`)

	expectAllMet = faultEach(t, tf, itemError("not found", otherModel), "ApplicationOffers.DestroyOffers")
	tf.ApplyOnly(db)
	expectAllMet()
	harness.Equal(t, len(tf.Juju.Offers(tf.Model)), 0)

	tf.Juju.Settle(tf.Model)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	const poll = "Application.ApplicationsInfo"
	tf.Front.Inject(faultproxy.Rule{Call: poll, Fault: itemError("not found", `space with ID "3" not found`)})
	tf.Front.Inject(faultproxy.Rule{Call: poll, Fault: itemError("", "no reachable servers")})
	stillWaiting := tf.Front.Inject(faultproxy.Rule{Call: poll})
	apply := tf.StartApply(harness.MachineModel).Await(stillWaiting.Reached())
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}
