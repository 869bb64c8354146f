package acctest

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestValidate_accessResources(t *testing.T) {
	tf := harness.New(t)
	tf.Config(`
		resource "juju_user" "this" {
		  name     = "no spaces"
		  password = ""
		}
		resource "juju_access_model" "this" {
		  model  = "any"
		  access = "owner"
		  users  = ["a/b"]
		}
		resource "juju_access_offer" "this" {
		  offer_url = "admin/any.db"
		  read      = ["dev"]
		  admin     = ["Dev@local"]
		}
		resource "juju_ssh_key" "this" {
		  model   = "any"
		  payload = "ssh-rsa nonsense"
		}
		resource "juju_credential" "this" {
		  name                  = "deployer"
		  auth_type             = "empty"
		  controller_credential = false
		  cloud { name = "any" }
		}
		resource "juju_cloud" "this" {
		  name            = "any"
		  type            = "maas"
		  auth_types      = []
		  ca_certificates = ["nonsense"]
		  regions         = [{ name = "east", endpiont = "x" }]
		}`)
	result := tf.Run("validate")
	for _, phrase := range []string{`invalid user name "no spaces"`, "must not be empty", `"owner" is not one of`, `invalid user name "a/b"`, "already named in read",
		"invalid SSH public key", "not be stored anywhere", "at least one auth type", "PEM text", `did you mean "endpoint"`} {
		if result.ExitCode != 1 || !strings.Contains(strings.ToLower(strings.Join(strings.Fields(result.Raw), " ")), strings.ToLower(phrase)) {
			t.Errorf("want an error that says %q, but %s", phrase, result)
		}
	}
	tf.PlanFails(`
		resource "juju_kubernetes_cloud" "path" {
		  name              = "any"
		  kubernetes_config = "~/.kube/config"
		}
		resource "juju_kubernetes_cloud" "none" { name = "other" }`, "not its path").ExpectError("kubernetes_config must be set")
}

func TestValidate_badValues(t *testing.T) {
	tf := harness.New(t)
	tf.ForgetController()
	mistakes := []mistake{
		{appHCL("a", dbCharm, `constraints = "mem=lots"`), []string{"Invalid value for constraints", "mem=lots"}},
		{appHCL("b", `name = "db"; channel = "14/solid"`), []string{"charm.channel", "14/solid"}},
		{appHCL("c", `name = "db"; base = "jammy"`), []string{"charm.base", "ubuntu@22.04"}},
		{appHCL("d", `name = "db"; base = "ubuntu@24.04"; series = "jammy"`), []string{"charm.series", "only one"}},
		{appHCL("e", dbCharm, "units = -1"), []string{"units", "must not be negative"}},
		{appHCL("f", dbCharm, `machines = ["zero"]`), []string{"machines", `"zero"`}},
		{appHCL("g", dbCharm, `machines = ["0", "1"]`, "units = 1"), []string{"units", "2 machines"}},
		{appHCL("h", dbCharm, `storage_directives = { data = "1G,2G" }`), []string{"storage_directives", `storage "data"`}},
		{appHCL("i", dbCharm, `endpoint_bindings = [{ spaec = "a" }]`), []string{"endpoint_bindings", `did you mean "space"`}},
		{appHCL("j", dbCharm, `expose { cidrs = "192.0.2.1" }`), []string{"expose.cidrs", "192.0.2.1"}},
		{appHCL("k", ""), []string{"charm", "a name or a path"}},
		{appHCL("l", dbCharm, `timeouts { create = "soon" }`), []string{"timeouts.create", `"soon"`}},
		{appHCL("Big_Name", dbCharm), []string{"name", "Big_Name", "lower-case"}},
		{edited(t, appHCL("m", dbCharm), "juju_model.this.uuid", `"prod"`), []string{"model_uuid", "the model's name, use `model`"}},
		{edited(t, appHCL("n", dbCharm), "model_uuid = juju_model.this.uuid", ""), []string{"model_uuid or model must be set"}},
		{integrationHCL("a", `name = "a"`, `endpoint = "db"`), []string{"application", "a name or an offer_url"}},
		{integrationHCL("b", `name = "a"`, `offer_url = "no url"`), []string{"offer_url", "no url"}},
		{integrationHCL("c", `offer_url = "admin/b.c"`, `offer_url = "admin/b.d"`), []string{"both application blocks have an offer_url"}},
		{edited(t, offerHCL("a", "a", "endpoints = []"), "juju_application.a.name", `"a"`), []string{"endpoints", "at least one"}},
		{`resource "juju_model" "a" { name = "No Good" }` + "\n", []string{"name", "No Good"}},
	}
	tf.Config(harness.AnyModel + planOfMistakes(mistakes))
	expectMistakes(tf.Run("validate"), mistakes)
}

func TestValidate_waitsSpacesPortsAndActions(t *testing.T) {
	tf := harness.New(t)
	cases := []struct{ resource, body, says string }{
		{"juju_wait", `status = ["ready"]`, `"ready" is not one of active`},
		{"juju_wait", `settle_time = "5"`, `"5" is not a duration`},
		{"juju_wait", `applications = ["Web"]`, `name "Web"`},
		{"juju_space", `name = "alpha"`, "built into Juju"},
		{"juju_space", `name = "My Space"`, `space name "My Space"`},
		{"juju_subnet", `cidr = "192.0.2.7/24"; space_name = "a"`, "a host in the subnet 192.0.2.0/24"},
		{"juju_subnet", `cidr = ""; space_name = "a"`, "is empty"},
		{"juju_open_ports", `application = "web"; ports = "80 && true"`, `ports "80 && true"`},
		{"juju_open_ports", `application = "web"; ports = "80/tcp && true"`, `ports "80/tcp && true"`},
		{"juju_open_ports", `application = "web"; ports = "80,70-90"`, "overlaps"},
		{"juju_open_ports", `application = "web"; ports = " , "`, "at least one port"},
		{"juju_action", `application_name = "db"; action_name = "backup"; unit = "web/leader"`, `not a unit of application "db"`},
		{"juju_action", `application_name = "db"; action_name = "backup"; unit = "0"`, `unit "0"`},
	}
	var plan strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&plan, "resource %q \"case%d\" {\nmodel = local.model\n%s\n}\n", c.resource, i, strings.ReplaceAll(c.body, "; ", "\n"))
	}
	tf.Config(plan.String())
	result := tf.Run("validate")
	for _, c := range cases {
		result.ExpectError("Invalid value for", c.says)
	}
}

// A module's own tests may set it with the provider mocked, and then only validation reaches this provider.
func TestValidate_leavesTargetControllerToThePlan(t *testing.T) {
	tf := harness.New(t)
	plan := secondModelHCL(`target_controller = "other"`)
	tf.Config(plan)
	tf.Run("validate").ExpectSuccess()
	tf.PlanFails(plan, "target_controller is for JAAS", "does not support choosing a model's controller")
}
