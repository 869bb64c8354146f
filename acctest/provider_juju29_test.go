package acctest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/juju/juju/api/client/modelconfig"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

var juju29 = harness.Persona(faultproxy.Juju29())

// liveBase returns the base that Juju has for an application. The status of Juju 2.9 hides it on Kubernetes.
func liveBase(tf *harness.Test, name string) string {
	base := tf.Juju.Get(tf.Model, name).Base
	return base.Name + "@" + strings.TrimSuffix(base.Channel, "/stable")
}

func TestJuju29_writerInSomebodyElsesModel(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29, harness.Superuser)
	tf.Juju.AddModel(tf.Model)
	loginAsGuest(tf, "write")
	plan := inModelHCL("juju_application", "db", `name = "db"`, "trust = true", "units = 1", "config = { port = 5433 }",
		"charm {", dbCharm, `channel = "14/edge"`, "revision = 2", "}") +
		inModelHCL("juju_application", "web", `name = "web"`, "trust = true", "units = 2", `config = { title = "Shop" }`, "expose {}",
			"charm {", webCharm, `channel = "latest/stable"`, "revision = 1", "}") +
		inModelHCL("juju_integration", "web_db", "application { "+sideHCL("web")+" }", "application { "+sideHCL("db")+" }")
	tf.Apply(plan).ExpectNoWarnings()
	tf.Juju.AwaitUnits(tf.Model, "db", 1)
	tf.Juju.AwaitUnits(tf.Model, "web", 2)
	tf.ExpectEmptyPlan()
	db, web := tf.Juju.Application(tf.Model, "db"), tf.Juju.Application(tf.Model, "web")
	harness.Equal(t, []any{db.CharmRev, db.CharmChannel, web.CharmRev}, []any{2, "14/edge", 1})
	harness.Equal(t, tf.Attr(dbAddress, "charm.0.base"), liveBase(tf, "db"))
	dbConfig, webConfig := tf.Juju.Config(tf.Model, "db"), tf.Juju.Config(tf.Model, "web")
	harness.Equal(t, []string{dbConfig["port"], dbConfig["trust"], webConfig["title"], webConfig["trust"]},
		[]string{"5433", "true", "Shop", "true"})
	tf.Juju.ExpectExposed(tf.Model, "web")
	tf.Juju.ExpectRelated(tf.Model, "web", "db")

	// The loss guard sees the storage, and asking about it removes nothing.
	tf.PlanFails(edited(t, plan, "config = { port = 5433 }", `constraints = "arch=arm64"`), "Refusing to replace", "db/0", "data/0")
	applyInPlace(tf, edited(t, plan, "revision = 2", "revision = 3", "units = 2", "units = 1"), dbAddress, webAddress)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 3)
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Destroy()
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}

func TestJuju29_bases(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29, harness.Capability(transport.LegacyModelConfig), harness.PlanWarnings)
	const jammy = "ubuntu@22.04"
	other := tf.OtherBase()
	tf.ApplyOnly(harness.MachineModel)
	series := map[string]string{"20.04": "focal", "24.04": "noble"}[tf.OtherVersion()]
	tf.Must(modelconfig.NewClient(tf.Juju.Conn(tf.Model)).ModelSet(map[string]any{"default-series": series}))
	writeCharmArchive(tf, "local.charm", map[string]string{
		"metadata.yaml": "name: local\nsummary: s\ndescription: d\n",
		"manifest.yaml": fmt.Sprintf("bases:\n- {name: ubuntu, channel: '22.04'}\n- {name: ubuntu, channel: '%s'}\n", tf.OtherVersion()),
	})
	plan := func(principals, subordinate string) string {
		return harness.MachineModel + appHCL("default", `name = "per-base"`, "units = 0") +
			appHCL("local", fmt.Sprintf(`path = "local.charm"; base = %q`, principals), "units = 0") +
			appHCL("web", fmt.Sprintf(`name = "web"; base = %q`, principals)) +
			appHCL("logger", fmt.Sprintf(`name = "logger"; base = %q`, subordinate)) +
			integrationHCL("logs", sideHCL("web"), sideHCL("logger"))
	}
	tf.Apply(plan(jammy, jammy))
	harness.Equal(t, []any{liveBase(tf, "default"), tf.Juju.Application(tf.Model, "default").CharmRev}, []any{other, 2})
	units := harness.NotEmpty(t, tf.Juju.Units(tf.Model, "web")) // Juju skips numbers when deployments contend.
	tf.Juju.Eventually("web has its subordinate", func() bool {
		return len(tf.Juju.Application(tf.Model, "web").Units[units[0]].Subordinates) == 1
	})

	// Whatever Juju does to the subordinate, its own resource plans nothing afterwards.
	saved := applyExactly(tf, plan(other, jammy), harness.Actions{webAddress: harness.Update, "juju_application.local": harness.Update})
	harness.Equal(t, []string{liveBase(tf, "web"), liveBase(tf, "local")}, []string{other, other})
	if tf.Can(transport.BaseWithCharm) {
		saved.ExpectNoWarnings()
		harness.Equal(t, liveBase(tf, "logger"), jammy)
	} else {
		saved.ExpectWarning(`application "web"`, `also applies to subordinate "logger"`)
		harness.Equal(t, liveBase(tf, "logger"), other)
	}
	applyInPlace(tf, plan(other, other), "juju_application.logger")
	harness.Equal(t, liveBase(tf, "logger"), other)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), units)
}

func TestJuju29_storageDirectives(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29, harness.PlanWarnings, harness.Faults)
	plan := harness.MachineModel + appHCL("db", `name = "db"; channel = "14/stable"`, "units = 0", `storage_directives = { data = "rootfs,1G" }`) +
		`output "storage" {
		  value = join(", ", sort([for s in juju_application.db.storage : "${s.label} ${s.pool} ${s.count} ${s.size}"]))
		}`
	// The first request fails for a passing reason, and Juju then drops the resources that were staged for it.
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy", Fault: itemError(params.CodeExcessiveContention, "state changing too quickly")})
	tf.ApplyOnly(plan).ExpectNoWarnings()
	if !tf.Can(transport.DeployFromRepository) {
		harness.Equal(t, tf.Front.Counts().Calls["Resources.AddPendingResources"], 2)
	}

	// A directive for a store that the new revision adds goes with the refresh.
	plan = edited(t, plan, "14/stable", "16/stable", `"rootfs,1G"`, `"rootfs,1G", archive = "tmpfs,1G"`)
	applyInPlace(tf, plan, dbAddress)
	harness.Equal(t, tf.Output("storage"), "archive tmpfs 1 1G, data rootfs 1 1G")

	tf.Run("state", "rm", dbAddress).ExpectSuccess()
	tf.Import(dbAddress, tf.Model+":db")
	if applied := tf.Apply(plan); !tf.Can(transport.ShowDirectives) {
		applied.ExpectWarning(`Cannot verify storage "data"`)
		tf.PlanFails(edited(t, plan, "rootfs,1G", "rootfs,2G"), "cannot change the storage directives")
	}
	tf.ApplyOnly(edited(t, plan, "units = 0", "units = 1"))
	tf.Juju.Eventually("the new store is made from its directive", func() bool {
		return slices.ContainsFunc(tf.Juju.Status(tf.Model).Filesystems, func(f params.FilesystemDetails) bool {
			return f.Storage != nil && strings.Contains(f.Storage.StorageTag, "archive") && f.Info.Pool == "tmpfs"
		})
	})
}

func TestJuju29_baseOnKubernetes(t *testing.T) {
	tf := harness.New(t, juju29, harness.Kubernetes)
	tf.Apply(harness.KubernetesModel + appHCL("web", `name = "web-k8s"; base = "ubuntu@22.04"`, "units = 0"))
	tf.ExpectAttr(webAddress, "charm.0.base", liveBase(tf, "web"))
}

func TestJuju29_lostReplyToTheRemovalOfAKey(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	key := func(n byte) string {
		line, _ := numberedKey(tf, n)
		return inModelHCL("juju_ssh_key", fmt.Sprint("key", n), fmt.Sprintf("payload = %q", line))
	}
	tf.ApplyOnly(key(1) + key(2))
	expectAllMet := faultEach(t, tf, faultproxy.LoseReply(), "KeyManager.DeleteKeys")
	tf.ApplyOnly(key(1))
	expectAllMet()
	harness.Equal(t, numberedKeysIn(tf), []string{"key1"})
}

func TestJuju29_secrets(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29)
	const inModel, id = "model_uuid = juju_model.this.uuid\n", `"coj8mulh8b41e8nv6p90"`
	secret := harness.MachineModel + `resource "juju_secret" "this" {` + "\n" + inModel + "name = \"token\"\nvalue = { key = \"v\" }\n}\n"
	lookUp := `data "juju_secret" "this" {` + "\n" + inModel + "name = \"token\"\n"
	if tf.Can(transport.Secrets) {
		tf.Apply(secret + lookUp + "depends_on = [juju_secret.this]\n}\n")
		tf.ExpectAttr("data.juju_secret.this", "secret_id", tf.Attr("juju_secret.this", "secret_id"))
		return
	}
	const refusal = "does not support secrets"
	access := `resource "juju_access_secret" "this" {` + "\n" + inModel + "secret_id = " + id + "\napplications = [\"web\"]\n}\n"
	all := secret + access + appHCL("web", webCharm, "units = 0", "granted_secrets = ["+id+"]")
	expectRefusals := func(result *harness.Result) {
		result.ExpectError(`secret "token"`, refusal).ExpectError("access to secret", refusal).ExpectError(`application "web"`, refusal)
	}
	expectRefusals(tf.PlanFails(all, "Juju 2.9"))
	tf.Juju.ExpectNoModel(tf.Model)

	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	expectRefusals(tf.ApplyFails(all, "Juju 2.9"))
	harness.Equal(t, tf.State().Managed(), []string{modelAddress})
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
	tf.PlanFails(harness.MachineModel+lookUp+"}\n", refusal)
}

func TestJuju330_grantsThatJujuDoesNotShow(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju330()), needsSecrets)
	plan := harness.MachineModel + appHCL("web", webCharm, "units = 0", "granted_secrets = [juju_secret.this.secret_id]") +
		appHCL("db", dbCharm, "units = 0") + `
		resource "juju_secret" "this" {
		  model_uuid = juju_model.this.uuid
		  value      = { key = "v" }
		}
		resource "juju_access_secret" "this" {
		  model_uuid   = juju_model.this.uuid
		  secret_id    = juju_secret.this.secret_id
		  applications = [juju_application.db.name]
		}`
	grants := func() []string { return tf.Juju.Inventory().Names(tf.Model, harness.GrantKind) }
	tf.Apply(plan)
	id := tf.Attr("juju_secret.this", "secret_id")
	harness.Equal(t, grants(), []string{id + " to db", id + " to web"})
	tf.Apply(edited(t, plan, "[juju_secret.this.secret_id]", "[]", "[juju_application.db.name]", "[]"))
	harness.Equal(t, grants(), nil)
}

func TestJuju29_applicationsAreRemovedInTurn(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Persona(faultproxy.Juju29()))
	configuration := harness.MachineModel
	for _, name := range []string{"one", "two", "three"} {
		configuration += appHCL(name, webCharm, "units = 0")
	}
	tf.ApplyOnly(configuration)
	var begun, overlapping atomic.Int64
	removals := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Times: faultproxy.Always, Before: func() {
		if begun.Add(1) > 1 {
			overlapping.Add(1)
		}
		time.Sleep(300 * time.Millisecond) // for another request to arrive, if one can
		begun.Add(-1)
	}})
	tf.ApplyOnly(harness.MachineModel)
	harness.Equal(t, removals.Hits(), 3)
	if !tf.Can(transport.ConcurrentRemovals) {
		harness.Equal(t, overlapping.Load(), 0)
	}
}
