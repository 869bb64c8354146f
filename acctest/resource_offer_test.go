package acctest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

func TestOffer_names(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + offerHCL("unnamed", "db", `endpoints = ["db"]`) +
		offerHCL("x", "db", `endpoints = ["db"]`, `name = "x"`) + offerHCL("longer", "db", `endpoints = ["db"]`, `name = "x-two"`) + `
		data "juju_offer" "x" { url = juju_offer.x.url }`
	tf.Apply(plan)
	found := tf.Attrs("data.juju_offer.x")
	harness.Equal(t, []string{found["name"], found["application_name"], found["endpoint"], found["model"]}, []string{"x", "db", "db", tf.Model})
	tf.ApplyFails(plan+offerHCL("duplicate", "db", `endpoints = ["metrics"]`), `offer "db" already exists`, "terraform import")
	harness.Equal(t, tf.Juju.Offers(tf.Model)["db"].Endpoints[0].Name, "db")
	harness.Equal(t, slices.Sorted(maps.Keys(tf.Juju.Offers(tf.Model))), []string{"db", "x", "x-two"})
}

// If Juju itself cuts off a relation that no unit has joined, it counts the
// relation out twice, and can then never remove the offered application.
func TestOffer_forcedRemovalWithNoUnits(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.ApplyOnly(elsewhere(harness.MachineModel + appHCL("db", dbCharm, "units = 0") +
		offerHCL("db", "db", `endpoints = ["db"]`, "allow_force_destroy = true")))
	consumer := tf.Fork()
	consumer.ApplyOnly(consumersPlan(`"${local.model}-other.db"`, "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })
	tf.Destroy()
}

// They can also drop the consuming side without telling the offer.
func TestOffer_strandedConnection(t *testing.T) {
	t.Parallel()
	t.Run("ends at once", func(t *testing.T) { removeOfferWithStrandedConnection(t, 0) })
	t.Run("outlasts the wait for other consumers", func(t *testing.T) { removeOfferWithStrandedConnection(t, 1) })
	t.Run("of an offer that Juju's CLI consumed", func(t *testing.T) {
		tf := harness.New(t, harness.SandboxControl)
		tf.ApplyOnly(offerWithoutUnits + harness.MachineModel)
		tf.Juju.Consume(tf.Model, "this-controller:"+tf.Attr("juju_offer.db", "url"), "db")
		strandConnection(tf)
		removeStrandedOffer(t, tf)
	})
	t.Run("on Juju 4", func(t *testing.T) {
		tf := harness.New(t, harness.SandboxControl, harness.Persona(faultproxy.Juju4()))
		strandConnection(tf)
		removeStrandedOffer(t, tf)
	})
}

var (
	dbWithoutUnits    = harness.MachineModel + appHCL("db", dbCharm, "units = 0")
	offerWithoutUnits = elsewhere(dbWithoutUnits + offerHCL("db", "db", `endpoints = ["db"]`))
)

// strandConnection consumes the offer in a model that will not tell the offering model when it leaves.
func strandConnection(tf *harness.Test) {
	tf.ApplyOnly(offerWithoutUnits + consumersPlan("juju_offer.db.url", "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
}

func removeStrandedOffer(t *testing.T, tf *harness.Test) {
	t.Helper()
	tf.ApplyOnly(elsewhere(dbWithoutUnits) + consumersPlan(""))
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))), 0)
}

func TestOffer_consumedUnderTwoNames(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()))
	first := offerWithoutUnits + consumersPlan("juju_offer.db.url", "web")
	tf.ApplyOnly(first)
	second := first + appHCL("blog", webCharm, "units = 0") +
		integrationHCL("blog", sideHCL("blog"), "offer_url = juju_offer.db.url\nname = \"second\"")
	if tf.Can(transport.SeveralAliases) {
		tf.Apply(second)
		harness.Equal(t, slices.Sorted(maps.Keys(tf.Juju.Status(tf.Model).RemoteApplications)), []string{"db", "second"})
	} else {
		tf.ApplyFails(second, "does not support consuming one offer under several names", `already has this one as "db"`)
		harness.Equal(t, slices.Sorted(maps.Keys(tf.Juju.Status(tf.Model).RemoteApplications)), []string{"db"})
	}
}

// removeOfferWithStrandedConnection has the offering model ignore that many requests to end the connection.
func removeOfferWithStrandedConnection(t *testing.T, ignored int) {
	tf := harness.New(t, harness.SandboxControl)
	strandConnection(tf)
	for range ignored {
		tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyRelation", Skip: 1, Fault: faultproxy.Answer("{}")})
	}
	destroyed := tf.Front.Counts().Calls["Application.DestroyRelation"]
	removeStrandedOffer(t, tf)
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyRelation"]-destroyed, 2+ignored) // one for each side
}

// Juju leaves an offer out of its answers if it fails to describe it, as when the cloud is slow.
func TestOffer_leftOutOfAnAnswerIsNotGone(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Superuser)
	reader := tf.Juju.AddUser(tf.Name("reader"))
	tf.ApplyOnly(dbWithoutUnits + offerHCL("db", "db", `endpoints = ["db"]`) + fmt.Sprintf(`
		resource "juju_access_offer" "db" {
		  offer_url = juju_offer.db.url
		  consume   = [%q]
		}`, reader.Name))
	listed := tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.ListApplicationOffers", Times: 2, Fault: faultproxy.Answer(`{}`)})
	found := tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.ApplicationOffers", Fault: itemError("not found", "application offer not found")})
	tf.ExpectEmptyPlan()
	harness.Equal(t, []int{listed.Hits(), found.Hits()}, []int{2, 1})
}
