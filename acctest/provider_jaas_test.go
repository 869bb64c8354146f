package acctest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// newJAASTest reaches the sandbox through a stand-in for JAAS, as a service account.
func newJAASTest(t *testing.T) *harness.Test {
	tf := harness.New(t, harness.SandboxControl, harness.Faults, harness.Superuser)
	tf.Front.Pose(faultproxy.JAAS())
	tf.Unsetenv("JUJU_USERNAME", "JUJU_PASSWORD")
	tf.Setenv("JUJU_CLIENT_ID", tf.Account.Username)
	tf.Setenv("JUJU_CLIENT_SECRET", tf.Account.Password)
	return tf
}

// refuseLogins makes JAAS refuse logins to a model in the next command. The provider logs in to JAAS itself first.
func refuseLogins(tf *harness.Test, times int, code, message string) *faultproxy.Injection {
	return tf.Front.Inject(faultproxy.Rule{
		Call: "Admin.LoginWithClientCredentials", Skip: 1, Times: times, Fault: faultproxy.Refuse(code, message),
	})
}

func TestJAAS_modelsWhileAControllerIsDown(t *testing.T) {
	tf := newJAASTest(t)
	const unreachable = "dial tcp 192.0.2.1:17070: connect: connection refused"
	tf.Front.Inject(faultproxy.Rule{
		Call: "ModelManager.ListModels", Times: faultproxy.Always, Fault: faultproxy.Refuse("", "failed to list models: "+unreachable),
	})
	// JAAS itself gives an older version, and offers no facade for secrets.
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + offerHCL("db", "db", `endpoints = ["db"]`) +
		inModelHCL("juju_secret", "this", `value = { token = "t" }`, "depends_on = [juju_model.this]")
	restarting := refuseLogins(tf, 1, "", unreachable)
	dropped := tf.Front.Inject(faultproxy.Rule{Call: "ApplicationOffers.Offer", Fault: faultproxy.Refuse("connection failed", unreachable)})
	tf.ApplyOnly(plan)
	harness.Equal(t, []int{restarting.Hits(), dropped.Hits()}, []int{1, 1})
	tf.Juju.ExpectOffer(tf.Model, "db")
	harness.Equal(t, len(tf.Juju.Inventory().Names(tf.Model, harness.SecretKind)), 1)

	// With UUIDs in the state, nothing waits for a list of the models on every controller.
	tf.Front.ResetCounts()
	tf.ExpectEmptyPlan()
	harness.Equal(t, tf.Front.Counts().Calls["ModelManager.ListModelSummaries"], 0)

	// A removed model is made again, with all that was in it.
	removed := tf.Juju.UUID(tf.Model)
	tf.Juju.DestroyModel(tf.Model)
	tf.ApplyOnly(plan)
	harness.NotContains(t, tf.Attr(modelAddress, "uuid"), removed)
	tf.Juju.ExpectOffer(tf.Model, "db")
	tf.Destroy()
}

func TestJAAS_targetController(t *testing.T) {
	tf := newJAASTest(t)
	plan := func(target string) string {
		return edited(t, harness.MachineModel, "cloud {", "target_controller = "+target+"\ncloud {")
	}
	addTo := func(controller string, fault faultproxy.Fault) *faultproxy.Injection {
		return tf.Front.Inject(faultproxy.Rule{
			Call: "JIMM.AddModelToController", Params: fmt.Sprintf(`"controller-name":%q`, controller), Fault: fault,
		})
	}
	east := addTo("east", faultproxy.LoseReply())
	tf.Apply(plan(`"east"`))
	harness.Equal(t, east.Hits(), 1)
	first := tf.Juju.UUID(tf.Model)
	tf.ExpectAttr(modelAddress, "uuid", first)
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["extra-info"], "")

	tf.Plan(plan("null")).ExpectEmpty()
	tf.PlanFails(plan(`"wset"`), `JAAS has no controller "wset"`, "the old one would be destroyed")

	// A failure of JAAS's database has the code of a removed model, whether it passes or not.
	refuseLogins(tf, 2, "not found", "driver: bad connection")
	tf.Plan(plan(`"east"`)).ExpectEmpty()
	tf.Front.ClearRules()
	refuseLogins(tf, faultproxy.Always, "not found", "database disk image is malformed")
	tf.PlanFails(plan(`"east"`), "disk image is malformed")
	tf.Front.ClearRules()

	// JAAS does not tell where an imported model is, so the first value is only recorded.
	tf.Run("state", "rm", modelAddress).ExpectSuccess()
	tf.Import(modelAddress, first)
	tf.ApplyOnly(plan(`"east"`))
	harness.Equal(t, tf.Juju.UUID(tf.Model), first)

	tf.Juju.Deploy(tf.Model, "db", "db")
	tf.Juju.AwaitUnits(tf.Model, "db", 1)
	tf.PlanFails(plan(`"west"`), "target_controller", "allow_data_loss")
	tf.Setenv("JUJU_ALLOW_DATA_LOSS", "true")
	west := addTo("west", faultproxy.Fault{})
	tf.Apply(plan(`"west"`))
	harness.Equal(t, west.Hits(), 1)
	harness.NotContains(t, tf.Juju.UUID(tf.Model), first)
	harness.Equal(t, tf.Front.Counts().Calls["ModelManager.CreateModel"], 0)
}

func TestJAAS_access(t *testing.T) {
	tf := newJAASTest(t)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "db", "db")
	const ann, bob, everyone = "ann@example.test", "bob@example.test", "everyone@external"
	offer := inModelHCL("juju_offer", "db", `application_name = "db"`, `endpoints = ["db"]`)
	plan := func(onModel, onOffer string) string {
		return offer + inModelHCL("juju_access_model", "this", fmt.Sprintf("access = %q\nusers = [%q]", onModel, ann)) + `
			resource "juju_access_offer" "db" {
			  offer_url = juju_offer.db.url
			  ` + onOffer + `
			}`
	}
	expect := func(onModel string, onOffer ...string) {
		t.Helper()
		harness.Equal(t, modelAccessOf(tf, tf.Model, ann), []string{onModel})
		harness.Equal(t, offerAccessOf(tf, ann, bob, everyone), onOffer)
	}
	// JAAS records no grant for bob, who can already read the offer as one of everyone.
	tf.Apply(plan("admin", fmt.Sprintf("admin = [%q]\nread = [%q]", ann, bob)))
	expect("admin", "admin", "", "read")

	// Ann was never granted the lower levels.
	tf.ApplyOnly(plan("write", fmt.Sprintf("consume = [%q, %q]", ann, everyone)))
	expect("write", "consume", "", "consume")

	// Bob is to have what everyone loses in the same change, and ann gets a second grant.
	tf.Apply(plan("admin", fmt.Sprintf("admin = [%q]\nconsume = [%q]", ann, bob)))
	expect("admin", "admin", "consume", "read")

	tf.PlanFails(plan("admin", `read = ["carol"]`), "JAAS has no local users", "carol")
	tf.ApplyOnly(offer)
	expect("", "", "", "read")
}

func TestJAAS_clouds(t *testing.T) {
	tf := newJAASTest(t)
	cluster, name := newMockCluster(t), tf.Name("k8s")
	plan := func(kubeconfig, more string) string {
		return fmt.Sprintf(`
			resource "juju_kubernetes_cloud" "this" {
			  name                          = "${local.model}-k8s"
			  kubernetes_config             = %q
			  skip_service_account_creation = true
			  %s
			}`, kubeconfig, more)
	}
	refused := tf.PlanFails(plan(cluster.kubeconfig(clusterAdminUser), "")+`
		resource "juju_cloud" "this" {
		  name       = "${local.model}-maas"
		  type       = "maas"
		  auth_types = ["oauth1"]
		}
		resource "juju_user" "this" {
		  name     = "${local.model}-dev"
		  password = "password-of-dev"
		}`, "set parent_cloud_name")
	refused.ExpectError(tf.Name("maas"), "JAAS does not support adding a cloud").ExpectError("JAAS does not support local users")

	const parent = "parent_cloud_name = \"lxd\"\nparent_cloud_region = \"here\"\n"
	tf.ApplyOnly(plan(cluster.kubeconfig("{token: the-old-token}"), parent+`storage_class_name = "fast"`))
	harness.Equal(t, controllerCredential(tf, name, name)["Token"], "the-old-token")

	rotated := plan(cluster.kubeconfig(clusterAdminUser), parent) + `
		resource "juju_model" "this" {
		  name       = local.model
		  credential = juju_kubernetes_cloud.this.credential
		  cloud { name = juju_kubernetes_cloud.this.name }
		}`
	tf.Apply(rotated)
	harness.Equal(t, controllerCredential(tf, name, name)["Token"], clusterAdminToken)
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["workload-storage"], "")

	tf.PlanFails(edited(t, rotated, cluster.URL, cluster.URL+"/moved"), "JAAS does not support changing a cloud", "another server")
	tf.Config(rotated)
	tf.Destroy()
}

func TestJAAS_offerEndpoints(t *testing.T) {
	tf := newJAASTest(t)
	plan := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + offerHCL("db", "db", `endpoints = ["db"]`)
	endpoints := func() []string {
		names := map[string]bool{}
		for _, endpoint := range tf.Juju.Offers(tf.Model)["db"].Endpoints {
			names[endpoint.Name] = true
		}
		return slices.Sorted(maps.Keys(names))
	}
	expectMet := faultEach(t, tf, faultproxy.LoseReply(), "ApplicationOffers.Offer")
	tf.ApplyOnly(plan)
	expectMet()
	harness.Equal(t, endpoints(), []string{"db"})

	applyExactly(tf, edited(t, plan, `["db"]`, `["db", "metrics"]`), harness.Actions{"juju_offer.db": harness.Replace})
	harness.Equal(t, endpoints(), []string{"db", "metrics"})
}
