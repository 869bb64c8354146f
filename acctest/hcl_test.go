package acctest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

// inModelHCL declares a resource in the model that is named Test.Model.
func inModelHCL(kind, label string, arguments ...string) string {
	return fmt.Sprintf("\nresource %q %q {\n  model = local.model\n  %s\n}\n", kind, label, strings.Join(arguments, "\n  "))
}

// expiring is a timeout that a test lets run out. Its clock starts before the provider has logged in, so it
// leaves a busy machine time to reach the step that stalls. It must stay below the 30 seconds that a missing object is waited for.
const expiring = "20s"

// expiringHCL is a timeouts block for "create" or "delete". Take it out before a step that must succeed.
func expiringHCL(verb string) string { return fmt.Sprintf("timeouts { %s = %q }", verb, expiring) }

// appHCL declares juju_application.NAME in juju_model.this. charm is the inside of its charm block, with ";" between lines.
func appHCL(name, charm string, settings ...string) string {
	return fmt.Sprintf(`
resource "juju_application" %q {
  model_uuid = juju_model.this.uuid
  name       = %q
  charm {
    %s
  }
  %s
}
`, name, name, strings.ReplaceAll(charm, ";", "\n"), strings.Join(settings, "\n"))
}

// The insides of charm blocks that many tests use.
const (
	dbCharm     = `name = "db"`
	webCharm    = `name = "web"`
	loggerCharm = `name = "logger"`
)

// integrationHCL declares juju_integration.NAME in juju_model.this, from the insides of its two blocks.
func integrationHCL(name, one, other string, settings ...string) string {
	return strings.ReplaceAll(fmt.Sprintf(`
resource "juju_integration" %q {
  model_uuid = juju_model.this.uuid
  application {
    %s
  }
  application {
    %s
  }
  %s
}
`, name, one, other, strings.Join(settings, "\n")), ";", "\n")
}

// sideHCL refers to juju_application.NAME from an integration.
func sideHCL(name string) string { return "name = juju_application." + name + ".name" }

// wholeOutputHCL outputs a whole application. Terraform 0.13 alone finds every set with a number in it
// changed since it was stored in an output, so there the storage is left out.
func wholeOutputHCL(tf *harness.Test, address string) string {
	if tool := tf.Workspace.Tool; tool.AtLeast("0.13") && !tool.AtLeast("0.14") {
		address = "merge(" + address + ", { storage = null })"
	}
	return "\noutput \"whole\" { value = " + address + " }\n"
}

// edited replaces pairs of texts in a configuration, each of which must be there.
func edited(t *testing.T, plan string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(plan, pairs[i]) {
			t.Fatalf("the configuration has no %q", pairs[i])
		}
		plan = strings.ReplaceAll(plan, pairs[i], pairs[i+1])
	}
	return plan
}

// applyInPlace applies a saved plan that must only update the named resources, and expects an empty plan after it.
func applyInPlace(tf *harness.Test, plan string, updated ...string) {
	actions := harness.Actions{}
	for _, address := range updated {
		actions[address] = harness.Update
	}
	applyExactly(tf, plan, actions)
}

// applyExactly applies a saved plan that must hold those actions, and expects an empty plan after it.
func applyExactly(tf *harness.Test, plan string, actions harness.Actions) *harness.Plan {
	saved := tf.Plan(plan).ExpectAll(actions)
	tf.Must(tf.Workspace.CheckConsistency(tf.Run("apply", saved.File).ExpectSuccess().Result))
	tf.ExpectEmptyPlan()
	return saved
}

// reimportBy forgets the resources, imports each by the ID that id makes of its stored one, and expects an empty plan.
func reimportBy(tf *harness.Test, id func(stored string) string, addresses ...string) {
	ids := map[string]string{}
	for _, address := range addresses {
		ids[address] = id(tf.Attr(address, "id"))
	}
	reimportAs(tf, ids)
}

// reimportAs is reimportBy with the ID given for each address.
func reimportAs(tf *harness.Test, ids map[string]string) {
	addresses := slices.Sorted(maps.Keys(ids))
	tf.Run(append([]string{"state", "rm"}, addresses...)...).ExpectSuccess()
	for _, address := range addresses {
		tf.Import(address, ids[address])
	}
	tf.ExpectEmptyPlan()
}

func sameID(stored string) string { return stored }

const (
	dbAddress  = "juju_application.db"
	webAddress = "juju_application.web"
)

// connectedStack has one of each core resource.
const connectedStack = harness.MachineModel + `
resource "juju_application" "db" {
  model_uuid = juju_model.this.uuid
  charm { name = "db" }
}
resource "juju_application" "web" {
  model_uuid = juju_model.this.uuid
  charm { name = "web" }
}
resource "juju_integration" "web_db" {
  model_uuid = juju_model.this.uuid
  application { name = juju_application.web.name }
  application { name = juju_application.db.name }
}
resource "juju_offer" "db" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.db.name
  endpoints        = ["db"]
  depends_on       = [juju_integration.web_db]
}
`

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

var offeringPlan = elsewhere(harness.MachineModel + appHCL("db", dbCharm) + offerHCL("db", "db", `endpoints = ["db"]`))

func consumersPlan(url string, names ...string) string {
	plan := harness.MachineModel
	for _, name := range names {
		plan += appHCL(name, webCharm, "units = 0") + integrationHCL(name, sideHCL(name), "offer_url = "+url)
	}
	return plan
}

const modelAddress = "juju_model.this"

func secondModelHCL(settings string) string {
	return "\nresource \"juju_model\" \"new\" {\nname = \"${local.model}-new\"\n" + settings + "\n}\n"
}

// inOldDialect rewrites a configuration as upstream's 0.x releases took it.
func inOldDialect(plan string) string {
	return regexp.MustCompile(`model_uuid( *)= juju_model\.(\w+)\.uuid`).ReplaceAllString(plan, "model$1= juju_model.$2.name")
}
