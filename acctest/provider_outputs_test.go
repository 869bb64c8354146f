package acctest

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// upstreamOutputs are expressions that people write for upstream's values.
const upstreamOutputs = `
output "endpoints" { value = jsonencode([for b in juju_application.web.endpoint_bindings : b.endpoint]) }
output "named"     { value = join(",", [for s in juju_integration.db.application : s.name if s.name != null]) }
output "storage"   { value = jsonencode([for s in juju_application.web.storage : s.label]) }
output "units"     { value = juju_application.logger.units }
output "config"    { value = jsonencode(juju_model.this.config) }
`

func TestOutputs_readAsUpstreams(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := offeringPlan + edited(t, harness.MachineModel, "name = local.model", "name = local.model\nconfig = { development = true }") +
		appHCL("web", webCharm, "units = 0", `endpoint_bindings = [{ space = "alpha" }]`) + appHCL("logger", loggerCharm) +
		integrationHCL("db", sideHCL("web"), "offer_url = juju_offer.db.url") + upstreamOutputs
	expectOutputs := func() {
		t.Helper()
		harness.Equal(t, []string{tf.Output("named"), tf.Output("storage"), tf.Output("units")}, []string{"web", "[]", "1"})
		if tf.Juju.HasRealAgents() { // Juju 2.9 says that a model has chosen the defaults that were given at bootstrap
			harness.Contains(t, tf.Output("config"), `"development":"true"`)
		} else {
			harness.Equal(t, tf.Output("config"), `{"development":"true"}`)
		}
	}
	tf.Apply(plan)
	expectOutputs()
	harness.Equal(t, tf.Output("endpoints"), "[null]")

	// The offer's local name is in the ID alone, and still decides whether the integration is the same.
	withName := func(name string) string {
		return edited(t, plan, "offer_url = juju_offer.db.url", fmt.Sprintf("offer_url = juju_offer.db.url\nname = %q", name))
	}
	tf.Plan(withName("db")).ExpectEmpty()
	tf.Plan(withName("another")).Expect("juju_integration.db", harness.Replace)

	tf.Config(plan)
	reimportBy(tf, sameID, "juju_integration.db", "juju_application.logger")
	tf.Reimport(modelAddress, tf.Model)
	tf.Run("refresh").ExpectSuccess()
	expectOutputs()
}

func TestOutputs_storedOfferSideKeepsItsName(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := offeringPlan + consumersPlan(`juju_offer.db.url; name = "db"`, "web") + `
		output "sides" { value = juju_integration.web.application }`
	tf.ApplyOnly(plan)
	tf.Plan(edited(t, plan, "url\n name = \"db\"", "url")).ExpectEmpty()
	tf.ExpectEmptyPlan()
}

func TestImport_keepsPinsAndDirectives(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("1.5"))
	db := func(name, channel string, settings ...string) string {
		return appHCL(name, fmt.Sprintf(`name = "db"; channel = %q`, channel), append(settings, "units = 0")...)
	}
	tf.ApplyOnly(harness.MachineModel + db("db", "14/stable", `resources = { schema = 2 }`, `storage_directives = { data = "3G" }`) +
		db("plain", "14/stable") + appHCL("behind", `name = "db"; channel = "14/edge"; revision = 2`, "units = 0", `resources = { schema = 1 }`))
	imports := ""
	for _, address := range harness.NotEmpty(t, tf.State().Managed()) {
		imports += fmt.Sprintf("import {\n  to = %s\n  id = %q\n}\n", address, tf.Attr(address, "id"))
	}

	// The configuration names neither the pin nor the directive.
	adopter := tf.Fork()
	plan := imports + harness.MachineModel + db("db", "14/stable") + db("plain", "14/stable") + appHCL("behind", dbCharm, "units = 0")
	adopter.Apply(plan).ExpectWarning(`resources of application "behind"`, "schema = 1")
	adopter.ExpectAttr(dbAddress, "resources.schema", "2")
	if tf.Can(transport.ShowDirectives) {
		harness.Contains(t, adopter.Attr(dbAddress, "storage_directives.data"), ",1,3G")
	}

	plan = strings.ReplaceAll(plan, "14/stable", "14/edge")
	adopter.Apply(plan).ExpectWarning(`Resource "schema" of application "db"`, "stays at revision 2")
	harness.Equal(t, []int{resourceRevision(tf, "db", "schema"), resourceRevision(tf, "plain", "schema")}, []int{2, 3})
	if tf.Can(transport.ShowDirectives) {
		_, size, _ := liveDirective(t, tf, "db", "data")
		harness.Equal(t, size, 3072)
	}

	adopter.Apply(edited(t, plan, db("db", "14/edge"), db("db", "14/edge", "resources = { schema = null }")))
	harness.Equal(t, resourceRevision(tf, "db", "schema"), 3)
}

func TestImport_leavesAPasswordAlone(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	user := tf.Juju.AddUser(tf.Name("dev"))
	plan := fmt.Sprintf("resource \"juju_user\" \"dev\" {\nname = %q\npassword = \"placeholder\"\n}", user.Name)
	tf.Config(plan)
	tf.Import("juju_user.dev", "user:"+user.Name)
	tf.Apply(plan).ExpectWarning("password", "only saved in the state")
	expectPasswordWorks(t, tf, user.Name, user.Password)
	tf.ApplyOnly(edited(t, plan, "placeholder", "changed"))
	expectPasswordWorks(t, tf, user.Name, "changed")
}

// The SDK keeps the size of a collection under such keys.
func TestMaps_keysThatLookLikeSizes(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.ChangeStoragePools))
	const plain, dotted = `{ "%" = "x", "#" = "y", a = "z" }`, `{ "%" = "x", "a.%" = "y", "a.#" = "z" }`
	plan := edited(t, harness.MachineModel, "name = local.model", "name = local.model\nannotations = "+plain+"\nconfig = "+plain) +
		strings.ReplaceAll(machineHCL("this", "annotations = "+plain)+storagePoolHCL("this", "tmpfs", `attributes = { "%" = "x" }`)+
			inModelHCL("juju_wait", "this", "triggers = "+dotted), "local.model", "juju_model.this.name")
	tf.Apply(plan)
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["%"], "x")
	applyExactly(tf, edited(t, plan, `"%" = "x"`, `"%" = "2"`), harness.Actions{
		modelAddress: harness.Update, "juju_machine.this": harness.Update, "juju_storage_pool.this": harness.Update,
		"juju_wait.this": harness.Replace,
	})
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["%"], "2")
	harness.Equal(t, livePools(tf, "this"), map[string]string{"this": "tmpfs map[%:2]"})
}
