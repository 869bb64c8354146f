package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
)

// A data source with depends_on is read only at apply. What it gives there is what is stored, in another spelling.
func TestUnknownValues_changeNothing(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("0.14"))
	plan := offeringPlan + edited(t, harness.MachineModel, "cloud {", "annotations = { run = 1 }\n cloud {") + `
		data "juju_offer" "db" {
		  url        = juju_offer.db.url
		  depends_on = [juju_model.this]
		}
		locals { late = substr(data.juju_offer.db.name, 0, 0) }` +
		appHCL("web", webCharm, `units = length("1${local.late}")`, `config = { title = "a${local.late}" }`, `constraints = "mem=1G${local.late}"`,
			`endpoint_bindings = [{ endpoint = null, space = "alpha${local.late}" }]`,
			`expose {
			   endpoints = "website,db"
			   cidrs     = "192.0.2.0/24${local.late}"
			 }`) +
		integrationHCL("db", `name = "${juju_application.web.name}${local.late}"`, `offer_url = "${juju_offer.db.url}${local.late}"`)
	tf.ApplyOnly(plan)
	relation := tf.Juju.Status(tf.Model).Relations[0].Id
	plan = edited(t, plan, "run = 1", "run = 2", "website,db", "db, website", "endpoint = null, ", "")
	applyInPlace(tf, plan, modelAddress, webAddress, "juju_integration.db")
	harness.Equal(t, tf.Juju.Status(tf.Model).Relations[0].Id, relation)
}
