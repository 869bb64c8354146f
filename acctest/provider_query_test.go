package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// listHCL declares list.KIND.LABEL. config is the inside of its config block, with ";" between lines.
func listHCL(kind, label, config string, settings ...string) string {
	return fmt.Sprintf("\nlist %q %q {\nprovider = juju\nconfig {\n%s\n}\n%s\n}\n",
		kind, label, strings.ReplaceAll(config, ";", "\n"), strings.Join(settings, "\n"))
}

type listResult struct {
	Address     string
	DisplayName string `json:"display_name"`
	Identity    struct{ ID string }
	Resource    map[string]any `json:"resource_object"`
}

// query runs the lists, and returns their results by label.
func query(tf *harness.Test, lists string, args ...string) (map[string][]listResult, *harness.Result) {
	tf.WriteFile("main.tfquery.hcl", lists)
	result := tf.Run(append([]string{"query", "-json"}, args...)...).ExpectSuccess()
	found := map[string][]listResult{}
	for line := range strings.Lines(result.Raw) {
		var message struct {
			Found *listResult `json:"list_resource_found"`
		}
		if tf.Must(json.Unmarshal([]byte(line), &message)); message.Found != nil {
			label := message.Found.Address[strings.LastIndex(message.Found.Address, ".")+1:]
			found[label] = append(found[label], *message.Found)
		}
	}
	return found, result
}

func displayNames(found map[string][]listResult) map[string]string {
	names := map[string]string{}
	for label, results := range found {
		for _, result := range results {
			names[label] = strings.TrimPrefix(names[label]+", "+result.DisplayName, ", ")
		}
	}
	return names
}

// storedIDs lists the type and the ID of each managed resource, in order.
func storedIDs(tf *harness.Test) (ids []string) {
	for _, resource := range tf.State().Resources {
		ids = append(ids, resource.Type+" "+resource.Attributes["id"])
	}
	slices.Sort(ids)
	return ids
}

// expectIdentities expects each resource of the provider to have its ID as its identity.
func expectIdentities(t *testing.T, tf *harness.Test) {
	t.Helper()
	got, want := map[string]any{}, map[string]any{}
	editedInstances(tf, tf.ReadFile("terraform.tfstate"), func(address string, instance map[string]any) {
		if strings.HasPrefix(address, "juju_") {
			got[address], want[address] = instance["identity"], map[string]any{"id": tf.Attr(address, "id")}
		}
	})
	harness.Equal(t, got, harness.NotEmptyMap(t, want))
}

// expectOneDialect expects generated configuration to say nothing in two ways.
func expectOneDialect(t *testing.T, generated string) {
	t.Helper()
	// An integration's `endpoint` is inside a block, as a charm's `series` is, and a machine's `placement` has no other form.
	older := regexp.MustCompile(`(?m)^(  (model|machines|endpoint|agent_version)| +series) += [^n].*|placement += "\d.*`)
	harness.Equal(t, older.FindAllString(generated, -1), nil)
	harness.Contains(t, generated, "model_uuid")
}

// editGenerated gives an attribute another value, in the generated resource of that type whose name is name.
func editGenerated(t *testing.T, tf *harness.Test, kind, name, attribute, value string) {
	t.Helper()
	generated := tf.ReadFile("generated.tf")
	named := regexp.MustCompile(`(?m)^  name += "` + name + `"`)
	for _, block := range regexp.MustCompile(`(?ms)^resource "`+kind+`".*?^}`).FindAllString(generated, -1) {
		if line := regexp.MustCompile(`(?m)^ +` + attribute + ` += .*`).FindString(block); named.MatchString(block) && line != "" {
			tf.WriteFile("generated.tf", edited(t, generated, block, edited(t, block, line, attribute+" = "+value)))
			return
		}
	}
	t.Fatalf("no %s %q has %s in:\n%s", kind, name, attribute, generated)
}

// expectEditsApply changes the base of web, the units of db and the endpoints of db's offer in generated configuration.
func expectEditsApply(t *testing.T, tf *harness.Test, plan string) {
	t.Helper()
	editGenerated(t, tf, "juju_application", "web", "base", `"ubuntu@20.04"`)
	editGenerated(t, tf, "juju_application", "db", "units", "2")
	editGenerated(t, tf, "juju_offer", "db", "endpoints", `["db", "metrics"]`)
	saved := tf.Plan(plan)
	harness.Equal(t, slices.Collect(maps.Values(saved.Actions)), slices.Repeat([]harness.Action{harness.Update}, 3))
	tf.Must(tf.Workspace.CheckConsistency(tf.Run("apply", saved.File).ExpectSuccess().Result))
	tf.ExpectEmptyPlan()
	harness.Contains(t, tf.Juju.Application(tf.Model, "web").Base.Channel, "20.04")
	harness.Equal(t, len(tf.Juju.Units(tf.Model, "db")), 2)
	harness.Equal(t, len(tf.Juju.Offers(tf.Model)["db"].Endpoints), 2)
}

func importBlockHCL(address, id string) string {
	return fmt.Sprintf("\nimport {\n  to = %s\n  id = %q\n}\n", address, id)
}

// This configuration has every type but juju_secret_backend, which TestSecretBackend_lifeCycle generates.
// Terraform generates in one way before 1.14, and in another since.
func TestImport_generatedConfigOfEveryType(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.SandboxCloud, harness.Kubernetes, harness.Terraform("1.5"))
	tf.WriteFile("kubeconfig", newMockCluster(t).kubeconfig(clusterAdminUser))
	tf.WriteFile("create_override.tf", stateFixture(tf, "create_override.tf"))
	packCharm(tf, "greeter.charm", "hello")
	tf.ApplyOnly(stateFixture(tf, "main.tf") + appHCL("logger", loggerCharm) + `
		resource "juju_application" "local" {
		  model_uuid = juju_model.this.uuid
		  units      = 0
		  local_charm {
		    name = "greeter"
		    path = "greeter.charm"
		  }
		}
		resource "juju_cloud" "regional" {
		  name       = "${local.model}-regional"
		  type       = "maas"
		  auth_types = ["oauth1"]
		  regions    = [{ name = "west" }, { name = "east" }]
		}
		resource "juju_model_defaults" "regional" {
		  cloud  = juju_cloud.regional.name
		  region = "west"
		  config = { development = true }
		}
		resource "juju_model_defaults" "empty" {
		  cloud  = juju_cloud.regional.name
		  region = "east"
		  config = {}
		}
		resource "juju_open_ports" "web" {
		  model_uuid  = juju_model.this.uuid
		  application = juju_application.removing.name
		  ports       = "80"
		}
		resource "juju_machine" "container" {
		  model_uuid  = juju_model.this.uuid
		  placement   = "lxd"
		  constraints = "mem=1G"
		  annotations = { a = "b" }
		  depends_on  = [juju_application.removing]
		}`)
	tf.Juju.Settle(tf.Model)
	// A wait cannot be imported, and Kubernetes does not show ports, so an import there plans to open them again.
	addresses := slices.DeleteFunc(tf.State().Managed(), func(address string) bool {
		return address == "juju_wait.db" || address == "juju_open_ports.image"
	})
	imports := ""
	for _, address := range harness.NotEmpty(t, addresses) {
		id := tf.Attr(address, "id")
		if strings.HasPrefix(address, "juju_open_ports.") {
			id += ":" + tf.Attr(address, "ports")
		}
		imports += importBlockHCL(address, id)
	}

	adopter := tf.Fork()
	adopter.Plan(`provider "juju" {}`+"\n"+imports, "-generate-config-out=generated.tf").ExpectEmpty()
	expectOneDialect(t, adopter.ReadFile("generated.tf"))
	plan := imports + `
		output "older" {
		  value = [
		    juju_application.db.model, juju_application.db.charm[0].series, juju_application.db.placement,
		    join(",", juju_application.db.machines), juju_machine.host.series, juju_offer.db.endpoint,
		  ]
		}`
	saved := adopter.Plan(plan).ExpectEmpty()
	adopter.Run("apply", saved.File).ExpectSuccess()
	harness.Equal(t, adopter.State().Managed(), addresses)
	machine := tf.Juju.Application(tf.Model, "db").Units["db/0"].Machine
	harness.Equal(t, adopter.State().Outputs.List("older"), []string{tf.Model, "noble", machine, machine, "jammy", "db"})

	expectEditsApply(t, adopter, plan)
	expectPasswordWorks(t, tf, tf.Name("dev"), "example")
	adopter.ExpectAttr("juju_credential.deployer", "attributes.password", "example")
	adopter.PlanFails(plan+"\n"+`resource "juju_user" "new" { name = "new" }`, "needs a password")
	tf.Destroy()
}

func TestQuery_listsFiltersAndGenerates(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Superuser, harness.SandboxCloud, harness.Kubernetes, harness.Terraform("1.14"))
	key, _ := numberedKey(tf, 1)
	inThis := func(kind, label string, arguments ...string) string {
		return strings.ReplaceAll(inModelHCL(kind, label, arguments...), "local.model", "juju_model.this.name")
	}
	tf.ApplyOnly(harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm, "units = 0") + appHCL("logger", loggerCharm) +
		integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("db", "db", `endpoints = ["db"]`) +
		integrationHCL("logs", sideHCL("logger")+`; endpoint = "metrics"`, sideHCL("db")) +
		elsewhere(harness.MachineModel+appHCL("user", webCharm, "units = 0")+
			integrationHCL("user", sideHCL("user"), "offer_url = juju_offer.db.url")) +
		inThis("juju_machine", "box", `placement = "lxd:${one(juju_application.db.machines)}"`) +
		inThis("juju_secret", "named", `name = "token"`, `value = { token = "content-of-the-secret" }`) +
		inThis("juju_secret", "bare", `value = { token = "other" }`) + inThis("juju_space", "storage", `name = "storage"`) +
		inThis("juju_ssh_key", "dev", fmt.Sprintf("payload = %q", key)) +
		inThis("juju_storage_pool", "fast", `name = "fast"`, `storage_provider = "tmpfs"`) +
		inThis("juju_storage_pool", "slow", `name = "slow"`, `storage_provider = "loop"`))
	tf.Juju.Settle(tf.Model)
	uuid, url := tf.Juju.UUID(tf.Model), tf.Attr("juju_offer.db", "url")
	this, other := fmt.Sprintf("model_uuid = %q", uuid), fmt.Sprintf("model_uuid = %q", tf.Juju.UUID(tf.Name("other")))
	kubernetes := fmt.Sprintf("model_uuid = %q", tf.Juju.AddKubernetesModel(tf.Name("k8s")))
	adopter := tf.Fork()
	adopter.Config(`provider "juju" {}`)

	// Juju answers so for a model that is in the last step of its removal.
	going := tf.Front.Inject(faultproxy.Rule{
		Call: "ApplicationOffers.ListApplicationOffers", Params: tf.Name("k8s"),
		Fault: faultproxy.Refuse("not found", fmt.Sprintf("model %q not found", "admin/"+tf.Name("k8s"))),
	})
	found, result := query(adopter, listHCL("juju_application", "first", this, "limit = 2")+
		listHCL("juju_application", "web", this+`; application_name = "web"`, "include_resource = true")+
		listHCL("juju_application", "missing", this+`; application_name = "missing"`)+
		listHCL("juju_integration", "logger", this+`; application_name = "logger"`)+
		listHCL("juju_machine", "renamed", this+`; name = "node"`, "limit = 1")+listHCL("juju_model", "models", "", "limit = 10000")+
		listHCL("juju_offer", "offers", "", "limit = 10000")+listHCL("juju_offer", "url", fmt.Sprintf("offer_url = %q", url))+
		listHCL("juju_offer", "elsewhere", fmt.Sprintf("%s; offer_url = %q", other, url))+
		listHCL("juju_secret", "token", this+`; name = "token"`, "include_resource = true")+
		listHCL("juju_space", "alpha", this+`; name = "alpha"`)+listHCL("juju_space", "storage", this+`; name = "storage"`)+
		listHCL("juju_storage_pool", "loop", this+`; storage_provider = "loop"`)+
		listHCL("juju_storage_pool", "fast", this+`; name = "fast"`)+
		listHCL("juju_space", "k8s", kubernetes)+listHCL("juju_ssh_key", "k8s", kubernetes)+listHCL("juju_machine", "k8s", kubernetes))
	harness.Equal(t, going.Hits(), 1)
	names := displayNames(found)
	harness.Contains(t, names["models"], "/"+tf.Name("other"))
	harness.NotContains(t, names["models"], "/controller")
	harness.Contains(t, names["offers"], url)
	delete(names, "models")
	delete(names, "offers")
	harness.Equal(t, names, map[string]string{
		"first": "db, logger", "web": "web", "logger": "db:metrics logger:metrics", "renamed": "0", "url": url, "token": "token",
		"storage": "storage", "loop": "slow", "fast": "fast",
	})
	harness.Equal(t, found["renamed"][0].Identity.ID, uuid+":0:node")
	harness.Equal(t, []any{found["first"][0].Resource["name"], found["web"][0].Resource["name"]}, []any{nil, "web"})
	harness.Contains(t, result.Raw, "There are 3 results, and the list block's limit is 2")
	harness.NotContains(t, result.Raw, "content-of-the-secret")

	adopter.WriteFile("main.tfquery.hcl", listHCL("juju_secret", "a", `model_uuid = "prod"`)+listHCL("juju_offer", "b", `offer_url = "db"`))
	adopter.Run("query").ExpectError(`"prod" is not a model's UUID`).ExpectError("offer_url", `"db"`)
	adopter.WriteFile("main.tfquery.hcl", listHCL("juju_secret", "a", `model_uuid = "00000000-0000-4000-8000-000000000000"`))
	adopter.Run("query").ExpectError("Cannot list", "does not exist")

	lists := listHCL("juju_model", "other", other) + listHCL("juju_application", "user", other) + listHCL("juju_integration", "remote", other)
	for _, kind := range []string{"model", "application", "integration", "machine", "offer", "secret", "space", "ssh_key", "storage_pool"} {
		lists += listHCL("juju_"+kind, kind, this)
	}
	bare, _ := query(adopter, lists)
	tf.Front.ResetCounts()
	found, _ = query(adopter, lists, "-generate-config-out=generated.tf")
	calls := tf.Front.Counts().Calls
	for call, most := range map[string]int{ // one for each model, and one more for each secret's content
		"Client.FullStatus": 2, "Application.Get": 4, "Secrets.ListSecrets": 3, "KeyManager.ListKeys": 1, "Storage.ListPools": 1,
		"Spaces.ListSpaces": 1, "ApplicationOffers.ListApplicationOffers": 1, "ModelManager.ListModels": 1,
	} {
		if calls[call] == 0 || calls[call] > most {
			t.Errorf("%s was called %d times, want at most %d: %v", call, calls[call], most, calls)
		}
	}
	for label, results := range found {
		for i, result := range results {
			harness.Equal(t, []any{bare[label][i].Identity.ID, result.Resource["id"]}, []any{result.Identity.ID, result.Identity.ID})
		}
	}

	expectOneDialect(t, adopter.ReadFile("generated.tf"))
	saved := adopter.Plan(`provider "juju" {}`).ExpectEmpty()
	adopter.Run("apply", saved.File).ExpectSuccess()
	expectIdentities(t, adopter)
	// Juju made the machine of db's unit, and gives a model pools of its own.
	adopted := slices.DeleteFunc(storedIDs(adopter), func(id string) bool {
		return strings.HasPrefix(id, "juju_storage_pool") && !slices.Contains(storedIDs(tf), id)
	})
	harness.Equal(t, adopted, slices.Sorted(slices.Values(append(storedIDs(tf), "juju_machine "+uuid+":0:machine-0"))))
	expectEditsApply(t, adopter, `provider "juju" {}`)
}

func TestIdentity_followsEveryChangeOfID(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxCloud, harness.Terraform("1.14"))
	uuid := tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "first", "db")
	tf.Juju.Deploy(tf.Model, "second", "db")
	tf.Juju.Deploy(tf.Model, "web", "web")
	importHCL := func(id string) string {
		return fmt.Sprintf("import {\nto = juju_application.web\nidentity = { id = %q }\n}\n", id)
	}
	plan := inModelHCL("juju_application", "web", `name = "web"`, `charm { name = "web" }`) + machineHCL("this", `name = "before"`) +
		inModelHCL("juju_space", "this", `name = "before"`) + `resource "terraform_data" "late" { input = "first" }` +
		inModelHCL("juju_integration", "db", `application { name = "web" }`, `application { name = terraform_data.late.output }`)
	tf.PlanFails(plan+importHCL(""), "identity is empty")
	tf.Apply(plan + importHCL(tf.Model+":web"))
	tf.ExpectAttr(webAddress, "id", uuid+":web")
	expectIdentities(t, tf)

	// Two renames, and an integration that its update makes anew.
	plan = edited(t, plan, `"before"`, `"after"`, `"first"`, `"second"`)
	applyInPlace(tf, plan, "juju_machine.this", "juju_space.this", "juju_integration.db", "terraform_data.late")
	tf.ExpectAttr("juju_integration.db", "id", uuid+":second:db:web:db")
	tf.ExpectAttr("juju_space.this", "id", uuid+":after")
	expectIdentities(t, tf)

	// Terraform stores a change of sensitivity without a call to the provider.
	plan = edited(t, plan, `name = "after"`, `name = sensitive("after")`)
	tf.ApplyOnly(plan)
	expectIdentities(t, tf)

	// State from before identities, and an ID and an identity that hold the model's name.
	tf.WriteFile("terraform.tfstate", editedInstances(tf, tf.ReadFile("terraform.tfstate"), func(address string, instance map[string]any) {
		delete(instance, "identity")
		if address == webAddress {
			instance["identity"] = map[string]any{"id": tf.Model + ":web"}
			instance["attributes"].(map[string]any)["id"] = tf.Model + ":web"
		}
	}))
	tf.ExpectEmptyPlan("-refresh=false")
	tf.Run("refresh").ExpectSuccess()
	tf.ExpectAttr(webAddress, "id", uuid+":web")
	expectIdentities(t, tf)

	// A create that is refused stores nothing, and one that is never confirmed stores a provisional ID.
	tf.ApplyFails(plan+inModelHCL("juju_space", "twin", `name = "after"`), "already exists")
	plan += inModelHCL("juju_secret", "new", `value = { token = "t" }`)
	silent := silenceAfter(tf, faultproxy.Rule{Call: "Secrets.CreateSecrets"})
	running := tf.StartApply(plan).Await(silent)
	tf.Front.SetMode(faultproxy.Refusing)
	tf.Front.Cut()
	running.Interrupt().Wait().ExpectError("Cannot create secret")
	provisional := tf.Attr("juju_secret.new", "id")
	expectIdentities(t, tf)
	tf.Front.SetMode(faultproxy.Up)
	tf.Run("untaint", "juju_secret.new").ExpectSuccess()
	tf.Apply(plan)
	harness.NotContains(t, tf.Attr("juju_secret.new", "id"), provisional)
	expectIdentities(t, tf)
	tf.Destroy()
}
