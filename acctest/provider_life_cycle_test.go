package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// TestLifeCycle is the short run that CI makes on every supported Terraform. It
// uses each attribute type that the shim carries.
func TestLifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel + ifCan(tf, transport.Secrets, `
		resource "juju_secret" "token" {
		  model_uuid = juju_model.this.uuid
		  value      = { token = "example" }
		}`) +
		appHCL("db", `name = "db"; channel = "14/stable"`, `constraints = "mem=2048"`, `storage_directives = { data = "2G" }`, "config = { port = 1, motd = null }",
			`registry_credentials = { "registry.example.com" = { username = "robot", password = "example" } }`) +
		appHCL("web", webCharm, `endpoint_bindings = [{ space = "alpha" }, { endpoint = "db", space = "alpha" }]`, "expose {}", "units = 0") +
		inOldDialect(integrationHCL("db", sideHCL("web"), sideHCL("db"))) + offerHCL("db", "db", `endpoints = ["db"]`) + wholeOutputHCL(tf, dbAddress)
	tf.Apply(plan)
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	harness.Equal(t, tf.Output("whole.name"), "db")

	plan = edited(t, plan, "14/stable", "14/edge", "port = 1", "port = 2")
	applyInPlace(tf, plan, dbAddress)
	tf.ExpectAttr(dbAddress, "charm.0.revision", "3")
	harness.Equal(t, tf.Juju.Config(tf.Model, "db")["port"], "2")

	tf.Reimport(webAddress, tf.Model+":web")
	tf.Run("taint", dbAddress).ExpectSuccess()
	tf.Run("plan").ExpectError("Refusing to replace", "data/0")
	tf.Run("untaint", dbAddress).ExpectSuccess()
	tf.Destroy()
}
