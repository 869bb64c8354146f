package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// lateHCL makes the values of local.late unknown at plan whenever any of them changes.
func lateHCL(values string) string {
	return `
		resource "terraform_data" "late" { input = { ` + values + ` } }
		locals { late = terraform_data.late.output }`
}

// lateEstate has every type of resource. LATE stands for "" in each replacing attribute but name, and NAME for "" in that.
const lateEstate = `
	resource "juju_model" "this" {
	  name              = "${local.model}NAME"
	  target_controller = "LATE" == "" ? null : "east"
	  cloud { name = "${local.machine_cloud}LATE" }
	}
	resource "juju_application" "db" {
	  MODEL
	  name        = "dbNAME"
	  constraints = "arch=amd64LATE"
	  charm { name = "dbLATE" }
	}
	resource "juju_application" "web" {
	  MODEL
	  name  = "web"
	  units = 0
	  charm { name = "web" }
	}
	resource "juju_machine" "base" {
	  MODEL
	  base        = "ubuntu@22.04LATE"
	  constraints = "mem=1GLATE"
	  disks       = "LATE" == "" ? null : "rootfs,1G"
	  placement   = "LATE" == "" ? null : "lxd"
	}
	resource "juju_machine" "series" {
	  MODEL
	  series = "jammyLATE"
	}
	resource "juju_machine" "host" {
	  MODEL
	  ssh_address = "LATE" == "" ? null : "ubuntu@127.0.0.1"
	}
	resource "juju_integration" "this" {
	  MODEL
	  via = "LATE" == "" ? null : "192.0.2.0/24"
	  application { name = "${juju_application.web.name}LATE" }
	  application {
	    name     = juju_application.db.name
	    endpoint = "dbLATE"
	  }
	}
	resource "juju_integration" "dynamic" {
	  MODEL
	  dynamic "application" {
	    for_each = split(",", "${juju_application.logger.name},${juju_application.web.name}LATE")
	    content { name = application.value }
	  }
	}
	resource "juju_application" "logger" {
	  MODEL
	  charm { name = "logger" }
	}
	resource "juju_offer" "this" {
	  MODEL
	  name             = "sharedNAME"
	  application_name = "${juju_application.db.name}LATE"
	  endpoints        = ["db"]
	}
	resource "juju_user" "this" {
	  name     = "${local.model}-devNAME"
	  password = "password-of-dev"
	}
	resource "juju_access_model" "this" {
	  MODEL
	  access = "read"
	  users  = [juju_user.this.name]
	}
	resource "juju_access_offer" "this" {
	  offer_url = "${juju_offer.this.url}LATE"
	  consume   = [juju_user.this.name]
	}
	resource "juju_secret" "this" {
	  MODEL
	  value = { token = "t" }
	}
	resource "juju_access_secret" "this" {
	  MODEL
	  secret_id    = "${juju_secret.this.secret_uri}LATE"
	  applications = [juju_application.web.name]
	}
	resource "juju_wait" "this" {
	  MODEL
	  applications = ["${juju_application.db.name}LATE"]
	  status       = ["activeLATE"]
	  triggers     = { release = "1LATE" }
	  settle_time  = "0s"
	}
	resource "juju_action" "this" {
	  MODEL
	  application_name = "${juju_application.db.name}LATE"
	  action_name      = "backupLATE"
	  unit             = "db/leaderLATE"
	  args             = { target = "tapeLATE", copies = 2 }
	  triggers         = { release = "1LATE" }
	}
	resource "juju_open_ports" "this" {
	  MODEL
	  application = "${juju_application.web.name}LATE"
	  ports       = "80"
	}
	resource "juju_space" "this" {
	  MODEL
	  name = "public"
	}
	resource "juju_subnet" "this" {
	  MODEL
	  cidr       = "203.0.113.0/24LATE"
	  space_name = juju_space.this.name
	}
	resource "juju_storage_pool" "this" {
	  MODEL
	  name             = "fastNAME"
	  storage_provider = "tmpfsLATE"
	}
	resource "juju_ssh_key" "this" {
	  MODEL
	  payload = local.key
	}
	resource "juju_cloud" "this" {
	  name              = "${local.model}-cloudNAME"
	  type              = "openstackLATE"
	  auth_types        = ["userpass"]
	  identity_endpoint = "https://identity.example.testLATE"
	  storage_endpoint  = "https://storage.example.testLATE"
	  ca_certificates   = ["${local.certificate}LATE"]
	}
	resource "juju_credential" "this" {
	  name       = "deployerNAME"
	  auth_type  = "userpass"
	  attributes = { username = "deployer" }
	  cloud { name = "${juju_cloud.this.name}LATE" }
	}
	resource "juju_model_defaults" "this" {
	  cloud  = "${juju_cloud.this.name}LATE"
	  region = "LATE" == "" ? null : "west"
	  config = { development = true }
	}
	resource "juju_application" "local" {
	  MODEL
	  units = 0
	  local_charm {
	    name = "greeterLATE"
	    path = "greeter.charmLATE"
	  }
	}
	resource "juju_kubernetes_cloud" "this" {
	  name                          = "${local.model}-k8sNAME"
	  kubernetes_config             = local.kubeconfig
	  skip_service_account_creation = true
	}`

// unknownAttributes lists, as "type.attribute", what a plan leaves wholly or partly unknown in resources with that action.
func unknownAttributes(tf *harness.Test, plan *harness.Plan, action harness.Action) (paths []string) {
	for address, change := range plan.Changes {
		kind, _, _ := strings.Cut(address, ".")
		attributes, _ := change.AfterUnknown.(map[string]any)
		for name, unknown := range attributes {
			text, err := json.Marshal(unknown)
			tf.Must(err)
			if plan.Actions[address] == action && strings.Contains(string(text), "true") {
				paths = append(paths, kind+"."+name)
			}
		}
	}
	return paths
}

func TestLateValues_replaceNothingButNames(t *testing.T) {
	tf := harness.New(t, harness.Terraform("1.4"), harness.Superuser, harness.SandboxControl, harness.Faults)
	key, _ := numberedKey(tf, 1)
	locals := fmt.Sprintf("\nlocals {\nkey = %q\ncertificate = %q\nkubeconfig = %q\n}",
		key, tf.Account.CACert, newMockCluster(t).kubeconfig(clusterAdminUser))
	estate := func(run int, name string) string {
		const late = "${local.late.empty}"
		model := `model_uuid = "${juju_model.this.uuid}` + late + `"` + "\n" + `model = "${juju_model.this.name}` + late + `"`
		return lateHCL(fmt.Sprintf(`empty = "", run = %d`, run)) + locals +
			strings.NewReplacer("MODEL", model, "LATE", late, "NAME", name).Replace(lateEstate)
	}
	packCharm(tf, "greeter.charm", "hello")
	tf.ApplyOnly(estate(1, ""))

	// What else the plan creates makes no difference.
	others := elsewhere(harness.MachineModel + appHCL("spare", dbCharm, "units = 0") + offerHCL("spare", "spare", `endpoint = "db"`))
	plan := tf.Plan(estate(2, "") + others)
	for address, action := range harness.NotEmptyMap(t, plan.Actions) {
		if tf.Has(address) && action != harness.Update {
			t.Errorf("the plan for %s is %v", address, action)
		}
	}
	tested := unknownAttributes(tf, plan, harness.Update)

	plan = tf.Plan(estate(2, ""))
	tf.Front.ResetCounts()
	tf.Must(tf.Workspace.CheckConsistency(tf.Run("apply", plan.File).ExpectSuccess().Result))
	harness.Equal(t, tf.Front.Counts().Calls, nil)
	tf.ExpectEmptyPlan()

	tf.Setenv("JUJU_ALLOW_DATA_LOSS", "true")
	for _, path := range unknownAttributes(tf, tf.Plan(estate(3, "${local.late.empty}")), harness.Replace) {
		if strings.HasSuffix(path, ".name") {
			tested = append(tested, path)
		}
	}
	tested = append(tested, "juju_secret_backend.backend_type") // TestSecretBackend_lifeCycle has the Terraform that it needs
	listed, err := os.ReadFile("../juju/testdata/replacing-attributes.txt")
	tf.Must(err)
	untested := slices.DeleteFunc(harness.NotEmpty(t, strings.Split(strings.TrimSpace(string(listed)), "\n")), func(line string) bool {
		return strings.HasPrefix(line, "#") || slices.Contains(tested, line)
	})
	harness.Equal(t, untested, nil)
}

// Terraform would fail if one of these updates became a replacement during apply.
func TestLateValues_thatDifferTakeOneApply(t *testing.T) {
	tf := newActionTest(t, harness.SandboxControl, harness.Terraform("1.4"), harness.Superuser)
	guest := tf.Juju.AddUser(tf.Name("guest")).Name
	for _, name := range []string{"one", "two"} {
		tf.Juju.Deploy(tf.Model, name, "web")
	}
	resources := actionOnDB("triggered", "backup", "triggers = { n = local.late.n }") +
		actionOnDB("argued", "restore", `args = { source = "tape${local.late.n}", fail = local.late.fail }`) +
		inModelHCL("juju_wait", "this", `applications = ["two"]`, `settle_time = "0s"`, "triggers = { n = local.late.n }") +
		inModelHCL("juju_integration", "this", `application { name = "db" }`, `application { name = ["one", "two"][local.late.n] }`) +
		inModelHCL("juju_open_ports", "this", `application = ["one", "two"][local.late.n]`, `ports = "80"`) +
		inModelHCL("juju_secret", "each", "count = 2", `value = { token = "t" }`) +
		inModelHCL("juju_access_secret", "this", "secret_id = juju_secret.each[local.late.n].secret_id", `applications = ["db"]`) +
		inModelHCL("juju_offer", "each", "count = 2", `name = ["db", "spare"][count.index]`, `application_name = "db"`, `endpoint = "db"`) +
		inModelHCL("juju_storage_pool", "this", `name = "fast"`, `storage_provider = ["tmpfs", "rootfs"][local.late.n]`) +
		spaceBlock("this", "public", "") +
		inModelHCL("juju_subnet", "this", "space_name = juju_space.this.name",
			fmt.Sprintf("cidr = [%q, %q][local.late.n]", control.Subnets[2], control.Subnets[3])) + `
		resource "juju_access_offer" "this" {
		  offer_url = juju_offer.each[local.late.n].url
		  consume   = ["${local.model}-guest"]
		}
		resource "juju_cloud" "each" {
		  count      = 2
		  name       = "${local.model}-${count.index}"
		  type       = "maas"
		  auth_types = ["oauth1"]
		}
		resource "juju_credential" "this" {
		  name       = "deployer"
		  auth_type  = "oauth1"
		  attributes = { maas-oauth = "key" }
		  cloud { name = juju_cloud.each[local.late.n].name }
		}`
	tf.ApplyOnly(lateHCL("n = 0, fail = null") + resources)
	// As in Juju, the hook keeps failing. A wait gives an error from before its start minutes to pass.
	failures := tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Times: faultproxy.Always, Before: func() {
		for _, status := range []control.Status{control.Maintenance, control.Error} {
			if err := tf.Sandbox.SetUnitStatus(tf.Model, "two/0", status, `hook failed: "start"`); err != nil {
				t.Error(err)
			}
		}
	}})

	// The wait waits again, and so fails. What failed is tried again by the next apply, and nothing else is.
	tf.ApplyFails(lateHCL(`n = 1, fail = "no tape"`)+strings.Replace(resources, `ports = "80"`, `ports = "80"`+"\ndepends_on = [juju_wait.this]", 1),
		"Cannot finish the wait", "two/0").ExpectError(`Cannot run action "restore"`, "no tape").
		ExpectWarning("may replace integration", "db:db one:db")
	failures.Remove()
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "two/0", control.Active, ""))
	tf.Apply(lateHCL("n = 1, fail = null") + resources)

	expectActionRuns(t, tf, "db", "backup", 2)
	expectActionRuns(t, tf, "db", "restore", 3)
	harness.Contains(t, tf.Attr("juju_action.argued", "output"), "tape1")
	tf.Juju.ExpectNotRelated(tf.Model, "db", "one")
	tf.Juju.ExpectRelated(tf.Model, "db", "two")
	tf.Juju.Settle(tf.Model)
	harness.Equal(t, tf.Juju.Application(tf.Model, "one").Units["one/0"].OpenedPorts, nil)
	harness.Equal(t, tf.Juju.Application(tf.Model, "two").Units["two/0"].OpenedPorts, []string{"80/tcp"})
	harness.Equal(t, liveSecretOf(tf, "juju_secret.each[0]").Grantees, nil)
	harness.Equal(t, liveSecretOf(tf, "juju_secret.each[1]").Grantees, []string{"db"})
	harness.Equal(t, offerAccessOf(tf, guest), []string{""})
	harness.Equal(t, livePools(tf, "fast"), map[string]string{"fast": "rootfs map[]"})
	expectSpaces(t, tf, map[string][]string{"public": {control.Subnets[3]}})
	harness.Equal(t, controllerCredential(tf, tf.Name("0"), "deployer"), nil)
	harness.Equal(t, controllerCredential(tf, tf.Name("1"), "deployer")["maas-oauth"], "key")

	// The ID of a secret that is replaced is unknown too.
	tf.Apply(lateHCL("n = 1, fail = null")+resources, "-replace=juju_secret.each[1]")
	harness.Equal(t, liveSecretOf(tf, "juju_secret.each[1]").Grantees, []string{"db"})
}

// The URL of a new offer is unknown at plan.
func TestLateValues_integrationMovesToANewOffer(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	offering := elsewhere(harness.MachineModel + appHCL("db", dbCharm, "units = 0"))
	plan := func(used string, offers ...string) string {
		hcl := offering + consumersPlan("juju_offer."+used+".url", "web")
		for _, name := range offers {
			hcl += elsewhere(offerHCL(name, "db", `endpoint = "db"`, fmt.Sprintf("name = %q", name)))
		}
		return hcl
	}
	tf.ApplyOnly(plan("first", "first"))
	applyExactly(tf, plan("second", "first", "second"),
		harness.Actions{"juju_offer.second": harness.Create, "juju_integration.web": harness.Update})
	tf.Juju.ExpectRelated(tf.Model, "web", "second")
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), []string{"second"})

	// An offer that goes in the same run has to lose its consumer first.
	applyExactly(tf, plan("third", "first", "third"),
		harness.Actions{"juju_offer.second": harness.Delete, "juju_offer.third": harness.Create, "juju_integration.web": harness.Replace})
	tf.Juju.ExpectRelated(tf.Model, "web", "third")
	harness.Equal(t, slices.Sorted(maps.Keys(tf.Juju.Offers(tf.Name("other")))), []string{"first", "third"})
}
