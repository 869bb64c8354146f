package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/applicationoffers"
	"github.com/juju/juju/core/crossmodel"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// offerHCL declares juju_offer.LABEL of juju_application.APPLICATION in juju_model.this.
func offerHCL(label, application string, settings ...string) string {
	return fmt.Sprintf(`
resource "juju_offer" %q {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.%s.name
  %s
}
`, label, application, strings.Join(settings, "\n"))
}

// elsewhere moves declarations from juju_model.this to juju_model.other.
func elsewhere(hcl string) string {
	return strings.NewReplacer(`"juju_model" "this"`, `"juju_model" "other"`, "juju_model.this", "juju_model.other", "local.model", `"${local.model}-other"`).Replace(hcl)
}

func consumedOffers(juju *harness.Juju, model string) []string {
	return slices.Sorted(maps.Keys(juju.Status(model).RemoteApplications))
}

// Another provider lost objects that it looked up by an input which the server had defaulted: here, endpoints and an offer's name.
func TestIntegration_defaultedInputs(t *testing.T) {
	tf := harness.New(t)
	// Plain names do not order the applications first.
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + appHCL("web", webCharm, "units = 0") + appHCL("logger", loggerCharm) +
		integrationHCL("db", `name = "web"; endpoint = null; offer_url = null`, `name = "db"`) +
		integrationHCL("logs", sideHCL("logger")+`; endpoint = "metrics"`, sideHCL("db")+`; endpoint = ""; offer_url = ""`) +
		offerHCL("db", "db", `endpoint = "db"`)
	tf.Apply(plan)
	uuid := tf.Juju.UUID(tf.Model)
	tf.ExpectAttr("juju_integration.db", "id", uuid+":db:db:web:db")
	tf.ExpectAttr("juju_offer.db", "name", "db")
	harness.Equal(t, tf.Juju.Related(tf.Model, "db:metrics", "logger:metrics"), true)

	// Spelling out the defaults, swapping the sides and changing the dialect plan nothing.
	tf.Plan(edited(t, plan, `name = "web"`+"\n endpoint = null\n offer_url = null", `name = "db"`+"\n"+`endpoint = "db"`,
		"application {\n    "+`name = "db"`+"\n  }", `application { name = "web" }`,
		`endpoint = "db"`+"\n}", `endpoints = ["db"]`+"\n"+`name = "db"`+"\n}",
		"model_uuid = juju_model.this.uuid", "model = juju_model.this.name")).ExpectEmpty()
	tf.Config(plan)
	reimportBy(tf, func(id string) string { return strings.Replace(id, uuid, tf.Model, 1) }, "juju_integration.db", "juju_integration.logs", "juju_offer.db")
	tf.Run("state", "rm", "juju_integration.db").ExpectSuccess()
	tf.Run("import", "juju_integration.db", "db:web").ExpectError("MODEL:PROVIDER:ENDPOINT:REQUIRER:ENDPOINT")
	tf.ApplyFails(plan, "already exists", "terraform import", uuid+":db:db:web:db")
	tf.Import("juju_integration.db", tf.Model+":web:db:db:db")

	plan = edited(t, plan, `endpoint = "metrics"`, `endpoint = "host"`)
	applyExactly(tf, plan, harness.Actions{"juju_integration.logs": harness.Replace})
	harness.Equal(t, []bool{tf.Juju.Related(tf.Model, "db", "logger:metrics"), tf.Juju.Related(tf.Model, "db", "logger:host")}, []bool{false, true})
	tf.Destroy()
}

func TestOffer_names(t *testing.T) {
	tf := harness.New(t)
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + offerHCL("unnamed", "db", `endpoints = ["db"]`) +
		offerHCL("x", "db", `endpoints = ["db"]`, `name = "x"`) + offerHCL("longer", "db", `endpoints = ["db"]`, `name = "x-two"`) + `
		data "juju_offer" "x" { url = juju_offer.x.url }`
	tf.Apply(plan)
	found := tf.Attrs("data.juju_offer.x")
	harness.Equal(t, []string{found["name"], found["application_name"], found["endpoint"], found["model"]}, []string{"x", "db", "db", tf.Model})
	tf.ApplyFails(plan+offerHCL("twin", "db", `endpoints = ["metrics"]`), `offer "db" already exists`, "terraform import")
	harness.Equal(t, tf.Juju.Offers(tf.Model)["db"].Endpoints[0].Name, "db")
	harness.Equal(t, slices.Sorted(maps.Keys(tf.Juju.Offers(tf.Model))), []string{"db", "x", "x-two"})
}

var offeringPlan = elsewhere(harness.MachineModel + appHCL("db", dbCharm) + offerHCL("db", "db", `endpoints = ["db"]`))

func consumersPlan(url string, names ...string) string {
	plan := harness.MachineModel
	for _, name := range names {
		plan += appHCL(name, webCharm, "units = 0") + integrationHCL(name, sideHCL(name), "offer_url = "+url)
	}
	return plan
}

func TestCrossModel_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	plan := offeringPlan + consumersPlan("juju_offer.db.url", "a", "b", "c", "d")
	tf.Apply(plan)
	harness.Equal(t, tf.Front.Counts().Calls["Application.Consume"], 1)
	harness.Equal(t, len(tf.Juju.Status(tf.Model).Relations), 4)
	reimportBy(tf, sameID, "juju_integration.a")

	plan = edited(t, plan, `["db"]`, `["db", "metrics"]`)
	applyInPlace(tf, plan, "juju_offer.db")
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))["db"].Endpoints), 2)
	harness.Equal(t, len(tf.Juju.Status(tf.Model).Relations), 4)

	tf.ApplyOnly(offeringPlan + consumersPlan("juju_offer.db.url", "a"))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), []string{"db"})
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), nil)
	tf.ApplyOnly(plan)
	tf.Destroy()
}

func TestCrossModel_offeringModelGoes(t *testing.T) {
	tf := harness.New(t)
	consumer := tf.Fork()
	plan := consumersPlan(`"${local.model}-other.db"`, "web")
	tf.ApplyOnly(offeringPlan)
	consumer.Apply(plan)

	tf.Juju.DestroyModel(tf.Name("other"))
	tf.ApplyOnly(offeringPlan)
	tf.Juju.Eventually("the consumer hears that the offer has gone", func() bool {
		return tf.Juju.Status(tf.Model).RemoteApplications["db"].Status.Status == "terminated" || !tf.Juju.Related(tf.Model, "web", "db")
	})
	applyExactly(consumer, plan, harness.Actions{"juju_integration.web": harness.Create})
	tf.Juju.Eventually("the new offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })

	// An offer in use is never forced unasked.
	impatient := edited(t, offeringPlan, `endpoints = ["db"]`, `endpoints = ["db"]`+"\n"+expiringHCL("delete"))
	tf.ApplyOnly(impatient)
	tf.Run("destroy", "-auto-approve").ExpectError(`Cannot delete offer "db"`, "relation", "allow_force_destroy")
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "db"), true)
	tf.ApplyOnly(edited(t, impatient, expiringHCL("delete"), "allow_force_destroy = true"))
	tf.Destroy()
	consumer.Destroy()
}

// If Juju itself cuts off a relation that no unit has joined, it counts the
// relation out twice, and can then never remove the offered application.
func TestCrossModel_forcedOfferWithNoUnits(t *testing.T) {
	tf := harness.New(t)
	tf.ApplyOnly(elsewhere(harness.MachineModel + appHCL("db", dbCharm, "units = 0") +
		offerHCL("db", "db", `endpoints = ["db"]`, "allow_force_destroy = true")))
	consumer := tf.Fork()
	consumer.ApplyOnly(consumersPlan(`"${local.model}-other.db"`, "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })
	tf.Destroy()
}

// Real agents sometimes drop the offering side of a relation without telling the consumer.
func TestCrossModel_strandedRelation(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	offering := tf.Name("other")
	tf.ApplyOnly(offeringPlan + consumersPlan("juju_offer.db.url", "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(offering)["db"].Connections) == 1 })
	for _, model := range []string{offering, tf.Model} {
		tf.Must(tf.Sandbox.Settle(model))
	}
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))

	forced := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyRelation", Params: `"force":true`})
	asked := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyRelation"})
	apply := tf.StartApply(offeringPlan + consumersPlan("")).Await(asked.Reached())
	apply.Await(tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.ApplicationOffers", Skip: 1}).Reached())
	harness.Equal(t, forced.Hits(), 0) // the offering side is still there

	id := tf.Juju.Offers(offering)["db"].Connections[0].RelationId
	tf.Must(application.NewClient(tf.Juju.Conn(offering)).DestroyRelationId(id, new(true), new(time.Duration(0))))
	apply.Await(forced.Reached())
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), nil)
}

// They can also drop the consuming side without telling the offer.
func TestCrossModel_strandedConnection(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	offering := harness.MachineModel + appHCL("db", dbCharm, "units = 0")
	tf.ApplyOnly(elsewhere(offering+offerHCL("db", "db", `endpoints = ["db"]`)) + consumersPlan("juju_offer.db.url", "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	destroyed := tf.Front.Counts().Calls["Application.DestroyRelation"]
	tf.ApplyOnly(elsewhere(offering) + consumersPlan(""))
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))), 0)
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyRelation"]-destroyed, 2) // one for each side
}

// Juju's CLI stores a consumed offer's URL with a controller's name before it.
func TestCrossModel_consumedByHand(t *testing.T) {
	tf := harness.New(t)
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	url := tf.Attr("juju_offer.db", "url")
	details, err := applicationoffers.NewClient(tf.Juju.Controller()).GetConsumeDetails(url)
	tf.Must(err)
	details.Offer.OfferURL = "here:" + url
	_, err = application.NewClient(tf.Juju.Conn(tf.Model)).Consume(crossmodel.ConsumeApplicationArgs{
		Offer: *details.Offer, Macaroon: details.Macaroon, ApplicationAlias: "theirs"})
	tf.Must(err)

	tf.ApplyFails(offeringPlan+consumersPlan(`juju_offer.db.url; name = "web"; endpoint = "db"`, "web"), `already has something else named "web"`)
	plan := offeringPlan + consumersPlan("juju_offer.db.url", "web")
	tf.Apply(edited(t, plan, `resource "juju_integration" "web" {`, `resource "juju_integration" "web" {`+"\n"+`via = "198.51.100.7/24, 192.0.2.0/24"`))
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "theirs"), true)
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), []string{"theirs"})
}

func TestCrossModel_anotherController(t *testing.T) {
	tf := harness.New(t, harness.SecondController)
	offering := tf.Fork()
	offering.Workspace.Setenv(tf.Second.Account.Env()...)
	offering.ApplyOnly(offeringPlan)
	account := tf.Second.Account
	provider := fmt.Sprintf(`
		provider "juju" {
		  offering_controllers = {
		    far = { controller_addresses = %q, username = %q, password = %q, ca_certificate = %q }
		  }
		}
		data "juju_offer" "far" {
		  url                 = %q
		  offering_controller = "far"
		}`, strings.Join(account.Addresses, ","), account.Username, account.Password, account.CACert, offering.Attr("juju_offer.db", "url"))
	plan := provider + consumersPlan(`data.juju_offer.far.url; offering_controller = "far"`, "web")
	tf.Setenv("TF_LOG", "TRACE")
	tf.Apply(plan).ExpectHidden(account.Password)
	tf.Setenv("TF_LOG", "WARN")
	tf.Second.Juju.Eventually("the far offer has its consumer", func() bool { return len(tf.Second.Juju.Offers(tf.Name("other"))["db"].Connections) == 1 })
	reimportBy(tf, sameID, "juju_integration.web")
	tf.PlanFails(edited(t, plan, "url\n "+`offering_controller = "far"`, "url\n"+`offering_controller = "fra"`), `no controller "fra"`)
	// The same URL on the provider's own controller is another offer.
	tf.Plan(edited(t, plan, "url\n "+`offering_controller = "far"`, "url")).Expect("juju_integration.web", harness.Replace)
	tf.Config(plan)
	tf.Destroy()
	offering.Destroy()
}
