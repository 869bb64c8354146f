package acctest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// holdUntil keeps the next call that the rule picks from running until the event, or the end of the test.
func holdUntil(t *testing.T, tf *harness.Test, rule faultproxy.Rule, event <-chan struct{}) *faultproxy.Injection {
	rule.Before = func() {
		select {
		case <-event:
		case <-t.Context().Done():
		}
	}
	return tf.Front.Inject(rule)
}

// answered returns a channel that closes once the controller has answered the next call of that name.
func answered(tf *harness.Test, call string) <-chan struct{} {
	return tf.Front.Inject(faultproxy.Rule{Call: call}).Done()
}

// Every object here gets a new address without a moved block, and the endpoint that takes one relation gets another.
func TestOneRun_newAddresses(t *testing.T) {
	tf := harness.New(t, harness.Superuser, harness.SandboxControl, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	for _, name := range []string{"even", "odd"} {
		tf.Juju.Deploy(tf.Model, name, "db")
	}
	writeCharmArchive(tf, "proxy.charm", map[string]string{
		"metadata.yaml": "name: proxy\nsummary: s\ndescription: d\nrequires:\n  db: {interface: sql, limit: 1}\n",
		"manifest.yaml": "bases:\n- {name: ubuntu, channel: '24.04', architectures: [amd64]}\n",
		"dispatch":      "#!/bin/sh\n",
	})
	key, _ := numberedKey(tf, 1)
	cluster := newMockCluster(t)
	plan := func(run int) string {
		return strings.NewReplacer("LABEL", fmt.Sprint("run", run), "SIDE", []string{"even", "odd"}[run%2]).Replace(
			inModelHCL("juju_application", "proxy", "units = 0", `charm { path = "proxy.charm" }`)+
				inModelHCL("juju_integration", "LABEL", "application { name = juju_application.proxy.name }", `application { name = "SIDE" }`)+
				spaceBlock("LABEL", "public", "")+subnetBlock("stays", control.Subnets[2], "juju_space.LABEL.name", "")+
				spaceBlock("even", "even", "")+spaceBlock("odd", "odd", "")+
				subnetBlock("LABEL", control.Subnets[3], "juju_space.SIDE.name", "")+
				inModelHCL("juju_storage_pool", "LABEL", `name = "fast"`, `storage_provider = "tmpfs"`)+
				inModelHCL("juju_secret", "LABEL", `name = "api"`, `value = { token = "LABEL" }`)+
				inModelHCL("juju_access_model", "stays", `access = "read"`, "users = [juju_user.LABEL.name]")+`
				resource "juju_user" "LABEL" {
				  name     = "${local.model}-dev"
				  password = "password-of-LABEL"
				}
				resource "juju_cloud" "LABEL" {
				  name       = "${local.model}-maas"
				  type       = "maas"
				  auth_types = ["oauth1"]
				}
				resource "juju_credential" "LABEL" {
				  name       = "deployer"
				  auth_type  = "oauth1"
				  attributes = { maas-oauth = "LABEL" }
				  cloud { name = juju_cloud.stays.name }
				}
				resource "juju_cloud" "stays" {
				  name       = "${local.model}-home"
				  type       = "maas"
				  auth_types = ["oauth1"]
				}`) +
			inModelHCL("juju_ssh_key", fmt.Sprint("run", run), fmt.Sprintf("payload = %q", key)) + fmt.Sprintf(`
			resource "juju_kubernetes_cloud" "run%d" {
			  name              = "${local.model}-k8s"
			  kubernetes_config = %q
			}`, run, cluster.kubeconfig(clusterAdminUser))
	}
	expect := func(run int) {
		t.Helper()
		label, side := fmt.Sprint("run", run), []string{"even", "odd"}[run%2]
		tf.Juju.ExpectRelated(tf.Model, "proxy", side)
		spaces := map[string][]string{"public": {control.Subnets[2]}, "even": nil, "odd": nil}
		spaces[side] = []string{control.Subnets[3]}
		expectSpaces(t, tf, spaces)
		harness.Equal(t, livePools(tf, "fast"), map[string]string{"fast": "tmpfs map[]"})
		harness.Equal(t, liveSecretOf(tf, "juju_secret."+label).Value["token"], label)
		expectPasswordWorks(t, tf, tf.Name("dev"), "password-of-"+label)
		harness.Equal(t, modelAccessOf(tf, tf.Model, tf.Name("dev")), []string{"read"})
		harness.Equal(t, controllerCredential(tf, tf.Name("home"), "deployer")["maas-oauth"], label)
		harness.Equal(t, numberedKeysIn(tf), []string{"key1"})
		harness.Equal(t, cluster.collections(), wholeServiceAccount)
	}
	tf.ApplyOnly(plan(0))

	// Each old object stays until the Create of its successor has met it.
	related := answered(tf, "Application.AddRelation")
	for _, call := range []string{"Application.DestroyRelation", "Spaces.RemoveSpace", "Storage.RemovePool", "UserManager.RemoveUser"} {
		holdUntil(t, tf, faultproxy.Rule{Call: call}, related)
	}
	tf.Apply(plan(1), "-parallelism=30")
	expect(1)

	// Terraform nearly always gives its one slot to a Delete first. If a Create gets it, the old object must stay, and say so.
	tf.Config(plan(2))
	if serial := tf.Run("apply", "-auto-approve", "-parallelism=1"); serial.ExitCode != 0 {
		serial.ExpectError("It is kept, because another resource with the same name was to replace it, and creating that one has " +
			"already failed")
		tf.ApplyOnly(plan(2))
	}
	tf.ExpectEmptyPlan()
	expect(2)
}

func TestOneRun_namesThatPassOn(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Subnets, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	plan := func(a, b string) string {
		secret := func(label, name string) string {
			return inModelHCL("juju_secret", label, fmt.Sprintf("name = %q", name), `value = { token = "t" }`)
		}
		return secret("a", a) + secret("b", b) + spaceBlock("a", a, "") + spaceBlock("b", b, "")
	}
	tf.ApplyOnly(plan("x", "y"))
	tf.PlanFails(plan("y", "x"), "secrets x, y exchange their names", "unused name").ExpectError("spaces x, y exchange their names")

	// The secret that gives up its name does so only once the other has asked for it.
	asked := tf.Front.Inject(faultproxy.Rule{Call: "Secrets.UpdateSecrets", Params: `"label":"y"`})
	holdUntil(t, tf, faultproxy.Rule{Call: "Spaces.RenameSpace", Params: "space-z"}, asked.Done())
	tf.Apply(edited(t, plan("y", "z"), `"juju_secret" "b" {`, `"juju_secret" "b" {`+"\ndepends_on = [juju_space.b]"))
	harness.Equal(t, []string{liveSecretOf(tf, "juju_secret.a").Name, liveSecretOf(tf, "juju_secret.b").Name}, []string{"y", "z"})
	expectSpaces(t, tf, map[string][]string{"y": nil, "z": nil})
}

func TestOneRun_modelNamedByAPlainString(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	// The model is made only after the provider has begun on the pool, and its settings come after that.
	plan := func(config string) string {
		return edited(t, harness.MachineModel, "cloud {", "constraints = \"mem=2G\"\nconfig = { "+config+" }\ncloud {") +
			storagePoolHCL("fast", "tmpfs", "") + inModelHCL("juju_application", "web", "units = 0", `charm { name = "web" }`)
	}
	jammy := `default-base = "ubuntu@22.04"`
	if tf.Can(transport.LegacyModelConfig) {
		jammy = `default-series = "jammy"`
	}
	saved := tf.Plan(plan(jammy))
	holdUntil(t, tf, faultproxy.Rule{Call: "ModelManager.CreateModel"}, tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.ListModels", Skip: 2}).Done())
	tf.Run("apply", saved.File).ExpectSuccess()
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"web"})
	harness.Equal(t, livePools(tf, "fast"), map[string]string{"fast": "tmpfs map[]"})

	if !tf.Can(transport.BaseWithCharm) {
		return // Juju 2.9 has no default-base
	}
	// Juju keeps these two keys as one.
	tf.Apply(plan(`default-base = "ubuntu@24.04"`))
	harness.Contains(t, tf.Juju.ModelConfig(tf.Model)["default-base"], "ubuntu@24.04")
	tf.Apply(plan(jammy))
	harness.Contains(t, tf.Juju.ModelConfig(tf.Model)["default-base"], "ubuntu@22.04")
}

// One state drops the model's last relation to an offer while another makes one.
func TestOneRun_twoStatesShareAConsumedOffer(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.ApplyOnly(harness.MachineModel + appHCL("a", webCharm, "units = 0") + appHCL("b", webCharm, "units = 0") +
		elsewhere(harness.MachineModel+appHCL("db", dbCharm, "units = 0")+offerHCL("db", "db", `endpoint = "db"`)))
	related := func(name string) string {
		return inModelHCL("juju_integration", "this", fmt.Sprintf("application { name = %q }", name),
			`application { offer_url = "${local.model}-other.db" }`)
	}
	a, b := tf.Fork(), tf.Fork()
	b.ApplyOnly(related("b"))
	const relate, release = "Application.AddRelation", "Application.DestroyConsumedApplications"

	// The offer goes after A has found it consumed, and before A relates to it.
	released := make(chan struct{})
	held := holdUntil(t, tf, faultproxy.Rule{Call: relate}, released)
	applying := a.StartApply(related("a")).Await(held.Reached())
	b.ApplyOnly("")
	harness.Equal(t, consumedOffers(tf.Juju, tf.Model), nil)
	close(released)
	applying.Wait().ExpectSuccess()
	tf.Juju.ExpectRelated(tf.Model, "a", "db")

	// The offer goes with the relation that B has just made.
	decided := make(chan struct{})
	held = holdUntil(t, tf, faultproxy.Rule{Call: relate}, decided)
	applying = b.StartApply(related("b")).Await(held.Reached())
	tf.Front.Inject(faultproxy.Rule{Call: release, Before: func() {
		close(decided)
		<-held.Done()
	}})
	a.ApplyOnly("")
	applying.Wait().ExpectSuccess()
	tf.Juju.ExpectRelated(tf.Model, "b", "db")
	b.ExpectEmptyPlan()
}

func TestOneRun_revokeWhileAnotherModelGoes(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	guest := tf.Juju.AddUser(tf.Name("guest")).Name
	tf.ApplyOnly(fmt.Sprintf(`
		resource "juju_access_offer" "this" {
		  offer_url = %q
		  consume   = [%q]
		}`, offerTestDatabase(tf), guest))
	expectMet := faultEach(t, tf, itemError("not found", `model "0f0e0d0c-0b0a-4908-8706-050403020100" not found`),
		"ApplicationOffers.ModifyOfferAccess")
	tf.ApplyOnly("")
	expectMet()
	harness.Equal(t, offerAccessOf(tf, guest), []string{""})
}

// A name that is missing is taken for a mistake after 30 seconds, but not while its application is still being deployed.
func TestOneRun_plainNameOutwaitsASlowDeploy(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "logger", "logger")
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*", Delay: 35 * time.Second})
	tf.ApplyOnly(inModelHCL("juju_application", "db", `charm { name = "db" }`, "units = 0") +
		inModelHCL("juju_offer", "db", `application_name = "db"`, `endpoints = ["db"]`) +
		inModelHCL("juju_integration", "metrics", `application { name = "db" }`,
			"application {", `name = "logger"`, `endpoint = "metrics"`, "}"))
	tf.Juju.ExpectRelated(tf.Model, "db", "logger:metrics")
	tf.Juju.ExpectOffer(tf.Model, "db")
}
