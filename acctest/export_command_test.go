package acctest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/api/client/storage"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// readingCall matches the names of the calls that change nothing.
var readingCall = regexp.MustCompile(`\.(Get|List\w+|FullStatus|ModelGet|ModelInfo|CharmInfo|Ping|` +
	`GetModelConstraints|GetApplicationStorage|GetModelSecretBackend|ApplicationOffers|ModelUserInfo)$`)

func TestExport_readsOnlyAndOnceForEachApplication(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Superuser, harness.Terraform("1.5"))
	tf.Juju.AddModel(tf.Model)
	deployed := 0
	callsFor := func(applications int) map[string]int {
		for ; deployed < applications; deployed++ {
			tf.Juju.DeployUnits(tf.Model, fmt.Sprintf("app%d", deployed), []string{"db", "web"}[deployed%2], 0)
		}
		tf.Front.ResetCounts()
		harness.Contains(t, runExport(t, tf, "-model", tf.Model).stderr, fmt.Sprintf("%d of %[1]d applications", applications))
		counts := tf.Front.Counts()
		harness.Equal(t, len(counts.Requests), 0)
		for call := range harness.NotEmptyMap(t, counts.Calls) {
			if !readingCall.MatchString(call) {
				t.Errorf("the export called %s", call)
			}
		}
		harness.Equal(t, counts.Calls["Application.Get"], applications)
		maps.DeleteFunc(counts.Calls, func(call string, _ int) bool {
			return call == "Application.Get" || strings.HasSuffix(call, ".Ping")
		})
		return counts.Calls
	}
	harness.Equal(t, callsFor(2), callsFor(8))

	// A user with read access gets what that shows, and can adopt it.
	tf.Juju.Relate(tf.Model, "app0", "app1")
	if tf.Can(transport.Secrets) {
		_, err := secrets.NewClient(tf.Juju.Conn(tf.Model)).CreateSecret("key", "",
			map[string]string{"password": encodedSecret("hunter2")})
		tf.Must(err)
	}
	whole := runExport(t, tf, "-model", tf.Model)
	loginAsGuest(tf, "read")
	partial := runExport(t, tf, "-model", tf.Model)
	harness.Contains(t, partial.stderr, "may not see its offers")
	harness.Contains(t, partial.stderr, "may not see its users' access")
	harness.Equal(t, partial.files, whole.files)
	partial.expectOnlyImports(t, partial.forkWith(tf, nil))
}

func TestExport_whatJujuDoesNotRevealOrTerraformCannotSay(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Terraform("1.5"))
	packCharm(tf, "greeter.charm", "hello")
	words := tf.WriteFile("words.txt", "hello")
	tf.ApplyOnly(harness.MachineModel + `
		resource "juju_machine" "box" {
		  model_uuid = juju_model.this.uuid
		  disks      = "loop,2,2G"
		  depends_on = [juju_application.local, juju_application.db]
		}` +
		appHCL("local", `path = "greeter.charm"`, `resources = { words = "words.txt" }`) +
		appHCL("db", dbCharm) +
		appHCL("web", `name = "web"`, `placement = "${juju_machine.box.machine_id},${juju_machine.box.machine_id}"`))
	tf.Must(application.NewClient(tf.Juju.Conn(tf.Model)).Expose("web", map[string]params.ExposedEndpoint{
		"db": {ExposeToCIDRs: []string{"192.0.2.0/24"}}, "website": {ExposeToCIDRs: []string{"198.51.100.0/24"}},
	}))
	added, err := storage.NewClient(tf.Juju.Conn(tf.Model)).AddToUnit([]params.StorageAddParams{
		{UnitTag: "unit-db-0", StorageName: "backups", Constraints: params.StorageConstraints{Count: new(uint64(1))}},
	})
	tf.Must(err)
	harness.Equal(t, added[0].Error, nil)
	tf.Juju.Settle(tf.Model)
	facts := estateFacts(tf, tf.Model)

	e := runExport(t, tf, "-model", tf.Model, "-import-script")
	for _, phrase := range []string{
		"var.local_charm", "var.local_resource_words", "share a machine", "opens website to 198.51.100.0/24", "left out: backups/1\n",
	} {
		harness.Contains(t, e.stderr, phrase)
	}
	harness.Contains(t, e.files["machines.tf"], `"loop,2,2G"`)
	harness.Equal(t, strings.Count(e.files["machines.tf"], "\nresource "), 1) // the others are Juju's
	harness.Equal(t, e.files["imports.tf"], "")
	adopter := e.forkWith(tf, nil)
	inWorkspace(t, adopter, "sh", "import.sh")
	adopter.ExpectEmptyPlan()

	// An edit leaves the rest as it is, and cannot turn the local charm into Charmhub's of the same name.
	applications := e.files["applications.tf"]
	adopter.WriteFile("applications.tf", edited(t, applications, "ubuntu@24.04", "ubuntu@22.04"))
	adopter.PlanFails("", "local charm", "path")
	adopter.WriteFile("applications.tf", strings.ReplaceAll(applications, "  charm {", "  force_destroy = true\n  charm {"))
	adopter.ApplyOnly("")
	harness.Equal(t, estateFacts(tf, tf.Model), facts)

	tf.Juju.DestroyModel(tf.Model)
	e.forkWith(tf, nil).PlanFails("", "greeter.charm", "no such file")
	e.forkWith(tf, map[string]any{"local_charm": tf.Workspace.Path("greeter.charm"), "local_resource_words": words}).Apply("")
	uploaded, err := tf.Sandbox.Resource(tf.Model, "local", "words")
	tf.Must(err)
	harness.Equal(t, string(uploaded.Content), "hello")
}

// A configuration that was written by hand, with the true values and no ignore_changes, adopts without a change too.
func TestExport_importsPlanNothingForTheTrueValues(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.Superuser, harness.Capability(transport.Secrets), harness.Terraform("1.5"))
	tf.Juju.AddKubernetesModel(tf.Model)
	loginAsGuest(tf, "write")
	hcl := `
		resource "juju_secret" "key" {
		  model = local.model
		  name  = "key"
		  value = { password = "hunter2" }
		}
		resource "juju_application" "web" {
		  model                = local.model
		  name                 = "web"
		  units                = 0
		  resources            = { image = "registry.example.com/web:1" }
		  registry_credentials = { "registry.example.com" = { username = "me", password = "hunter2" } }
		  charm { name = "web-k8s" }
		}`
	tf.ApplyOnly(hcl)
	adopter := tf.Fork()
	for address, name := range map[string]string{"juju_secret.key": "key", "juju_application.web": "web"} {
		hcl += fmt.Sprintf("\nimport {\n  to = %s\n  id = \"%s:%s\"\n}", address, tf.Model, name)
	}
	harness.Contains(t, adopter.ApplyOnly(hcl).Output, "2 to import, 0 to add, 0 to change, 0 to destroy")
	adopter.Plan(strings.ReplaceAll(hcl, "hunter2", "hunter3")).
		ExpectAll(harness.Actions{"juju_secret.key": harness.Update, "juju_application.web": harness.Update})
}

const exportedBundle = `
default-base: ubuntu@22.04
variables:
  port: &port 8080
machines:
  "0": {constraints: cores=2, annotations: {rack: a}}
applications:
  db:
    charm: db
    channel: 14/edge
    revision: 2
    num_units: 2
    to: ["0", "lxd:0"]
    storage: {data: "rootfs,2G"}
    resources: {schema: 1}
    options: {motd: "include-file://motd.txt", ratio: 0.25}
  web:
    charm: ch:web
    num_units: 3
    to: [db]
    trust: true
    expose: true
    bindings: {"": alpha}
    options: {port: *port}
  logger: {charm: logger}
  extra: {charm: web}
relations:
  - [web, db]
  - ["logger:host", web]
  - [extra, db]
--- # an overlay
applications:
  db:
    offers:
      sql: {endpoints: [db], acl: {everyone@external: consume}}
`

const exportedKubernetesBundle = `
bundle: kubernetes
saas:
  far: {url: "%s.sql"}
applications:
  front: {charm: web-k8s, scale: 2, resources: {image: "registry.example.com/web:1"}}
  back: {charm: web-k8s}
  cache: {charm: db-k8s, scale: 1}
relations:
  - [front, far]
  - [back, cache]
`

func TestExport_bundles(t *testing.T) {
	tf := harness.New(t, harness.SandboxCloud, harness.Terraform("1.5"))
	const motd = "Hello, \"${user}\"\n%{ bye }\n"
	tf.WriteFile("in/bundle.yaml", exportedBundle)
	tf.WriteFile("in/motd.txt", motd)
	tf.WriteFile("in/overlay.yaml", "applications:\n  extra:\n  web: {options: {title: Shop}}\n")
	tf.Front.ResetCounts()
	machines := runExport(t, tf, "-bundle", "in/bundle.yaml", "-overlay", "in/overlay.yaml", "-model", tf.Model)
	harness.Equal(t, tf.Front.Counts().Connections, 0)
	machines.forkWith(tf, nil).Apply("")

	tf.Juju.Settle(tf.Model)
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"db", "logger", "web"})
	machinesOfUnits := func(name string) (ids []string) {
		for _, unit := range tf.Juju.Application(tf.Model, name).Units {
			ids = append(ids, unit.Machine)
		}
		return slices.Sorted(slices.Values(ids))
	}
	host := machinesOfUnits("db")[0]
	harness.Equal(t, machinesOfUnits("db"), []string{host, host + "/lxd/0"})
	harness.Equal(t, machinesOfUnits("web"), slices.Sorted(slices.Values([]string{"0", "1", host + "/lxd/0"})))
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 2)
	harness.Equal(t, tf.Juju.Config(tf.Model, "db")["motd"], motd)
	web := tf.Juju.Config(tf.Model, "web")
	harness.Equal(t, []string{web["title"], web["port"], web["trust"]}, []string{"Shop", "8080", "true"})
	tf.Juju.ExpectExposed(tf.Model, "web")
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	tf.Juju.ExpectOffer(tf.Model, "sql")

	pods := tf.Name("pods")
	tf.WriteFile("in/pods.yaml", fmt.Sprintf(exportedKubernetesBundle, tf.Model))
	args := []string{"-bundle", "in/pods.yaml", "-model", pods, "-cloud", "microk8s"}
	runExport(t, tf, args...).forkWith(tf, nil).ApplyOnly("")
	harness.Equal(t, tf.Juju.Application(pods, "front").Scale, 2)
	tf.Juju.ExpectRelated(pods, "front", "far")
	deployed := runExport(t, tf, append(args, "-imports")...)
	deployed.expectOnlyImports(t, deployed.forkWith(tf, nil))
}
