package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/juju/juju/api/client/application"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

func consumedOffers(juju *harness.Juju, model string) []string {
	return slices.Sorted(maps.Keys(juju.Status(model).RemoteApplications))
}

// Another provider lost objects that it looked up by an input which the server had defaulted: here, endpoints and an offer's name.
func TestIntegration_defaultedInputs(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	// Plain names do not order the applications first.
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + appHCL("web", webCharm, "units = 0") + appHCL("logger", loggerCharm) +
		integrationHCL("db", `name = "web"; endpoint = null; offer_url = null`, `name = "db"`) +
		integrationHCL("logs", sideHCL("logger")+`; endpoint = "metrics"`, sideHCL("db")+`; endpoint = ""; offer_url = ""`) +
		offerHCL("db", "db", `endpoint = "db"`)
	tf.Apply(plan)
	uuid := tf.Juju.UUID(tf.Model)
	tf.ExpectAttr("juju_integration.db", "id", uuid+":db:db:web:db")
	tf.ExpectAttr("juju_offer.db", "name", "db")
	tf.Juju.ExpectRelated(tf.Model, "db:metrics", "logger:metrics")

	// Spelling out the defaults, swapping the sides and changing the dialect plan nothing.
	tf.Plan(edited(t, plan, `name = "web"`+"\n endpoint = null\n offer_url = null", `name = "db"`+"\n"+`endpoint = "db"`,
		"application {\n    "+`name = "db"`+"\n  }", `application { name = "web" }`,
		`endpoint = "db"`+"\n}", `endpoints = ["db"]`+"\n"+`name = "db"`+"\n}",
		"model_uuid = juju_model.this.uuid", "model = juju_model.this.name")).ExpectEmpty()
	tf.Config(plan)
	reimportAs(tf, map[string]string{
		"juju_integration.db": tf.Model + ":web:db", "juju_integration.logs": uuid + ":db:logger:metrics",
		"juju_offer.db": tf.Attr("juju_offer.db", "id"),
	})
	tf.ExpectAttr("juju_integration.db", "id", uuid+":db:db:web:db")
	tf.Run("state", "rm", "juju_integration.db").ExpectSuccess()
	tf.Run("import", "juju_integration.db", "db:web").ExpectError("MODEL:PROVIDER:ENDPOINT:REQUIRER:ENDPOINT")
	tf.ApplyFails(plan, "already exists", "terraform import", uuid+":db:db:web:db")
	tf.Import("juju_integration.db", tf.Model+":web:db:db:db")

	plan = edited(t, plan, `endpoint = "metrics"`, `endpoint = "host"`)
	applyExactly(tf, plan, harness.Actions{"juju_integration.logs": harness.Replace})
	tf.Juju.ExpectNotRelated(tf.Model, "db", "logger:metrics")
	tf.Juju.ExpectRelated(tf.Model, "db", "logger:host")

	tf.Juju.Relate(tf.Model, "db:metrics", "logger:metrics")
	other := tf.Fork()
	other.Config(plan)
	other.Run("import", "juju_integration.logs", tf.Model+":logger:db").
		ExpectError("Several", tf.Model+":db:metrics:logger:metrics", tf.Model+":db:juju-info:logger:host")
	tf.Destroy()
}

func TestIntegration_crossModelLifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := offeringPlan + consumersPlan("juju_offer.db.url", "a", "b", "c", "d")
	tf.Apply(plan)
	harness.Equal(t, tf.Front.Counts().Calls["Application.Consume"], 1)
	harness.Equal(t, len(tf.Juju.Status(tf.Model).Relations), 4)
	reimportBy(tf, sameID, "juju_integration.a")

	plan = edited(t, plan, `["db"]`, `["db", "metrics"]`)
	if tf.Can(transport.ChangeOfferEndpoints) {
		applyInPlace(tf, plan, "juju_offer.db")
	} else {
		tf.Apply(plan)
	}
	harness.Equal(t, len(tf.Juju.Offers(tf.Name("other"))["db"].Endpoints), 2)
	harness.Equal(t, len(tf.Juju.Status(tf.Model).Relations), 4)

	tf.ApplyOnly(offeringPlan + consumersPlan("juju_offer.db.url", "a"))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), []string{"db"})
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), nil)
	tf.ApplyOnly(plan)
	tf.Destroy()
}

func TestIntegration_offeringModelGoes(t *testing.T) {
	tf := harness.New(t, harness.Machines)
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
	cause := "relation"
	if admin.IsJuju4(tf.Juju.Controller()) {
		cause = "connection"
	}
	tf.Run("destroy", "-auto-approve").ExpectError(`Cannot delete offer "db"`, cause, "allow_force_destroy")
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	tf.ApplyOnly(edited(t, impatient, expiringHCL("delete"), "allow_force_destroy = true"))
	tf.Destroy()
	consumer.Destroy()
}

// Real agents sometimes drop the offering side of a relation without telling the consumer.
func TestIntegration_strandedRelation(t *testing.T) {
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

// A consuming model that is slow to hear of an offer's removal never does, once the offering model has gone too.
func TestIntegration_strandedByItsOfferingModel(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	consumer, offering := tf.Fork(), tf.Name("other")
	tf.ApplyOnly(offeringPlan)
	consumer.ApplyOnly(consumersPlan(`"${local.model}-other.db"`, "web"))
	tf.Juju.Eventually("the offer has its consumer", func() bool { return len(tf.Juju.Offers(offering)["db"].Connections) == 1 })
	tf.Juju.Settle(offering, tf.Model)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Juju.DestroyModel(offering)

	forced := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyRelation", Params: `"force":true`})
	apply := consumer.StartApply(consumersPlan("")).Await(forced.Reached())
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), nil)
}

// Juju's CLI stores a consumed offer's URL with a controller's name before it.
func TestIntegration_offerConsumedByHand(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	tf.Juju.Consume(tf.Model, "here:"+tf.Attr("juju_offer.db", "url"), "theirs")

	tf.ApplyFails(offeringPlan+consumersPlan(`juju_offer.db.url; name = "web"; endpoint = "db"`, "web"), `already has something else named "web"`)
	plan := offeringPlan + consumersPlan("juju_offer.db.url", "web")
	tf.Apply(edited(t, plan, `resource "juju_integration" "web" {`, `resource "juju_integration" "web" {`+"\n"+`via = "198.51.100.7/24, 192.0.2.0/24"`))
	tf.Juju.ExpectRelated(tf.Model, "web", "theirs")
	tf.ApplyOnly(offeringPlan + consumersPlan(""))
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), []string{"theirs"})
}

func TestIntegration_offerOnAnotherController(t *testing.T) {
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

func TestIntegration_removalWithAStuckUnit(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	applications := harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm)
	tf.ApplyOnly(applications + integrationHCL("db", sideHCL("web"), sideHCL("db"), expiringHCL("delete")))
	tf.Must(tf.Sandbox.Settle(tf.Model))
	unit := tf.Juju.Units(tf.Model, "web")[0]
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, unit, control.Error, `hook failed: "db-relation-departed"`))
	tf.ApplyFails(applications, "Cannot delete integration", "timed out", "held up by "+unit, "db-relation-departed")
	tf.ExpectInState("juju_integration.db")

	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, unit, control.Active, ""))
	tf.Juju.Settle(tf.Model)
	tf.Apply(applications)
	tf.Juju.ExpectNotRelated(tf.Model, "web", "db")
}
