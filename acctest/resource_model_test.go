package acctest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/annotations"
	"github.com/juju/juju/api/client/modelconfig"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestModel_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := `
		resource "juju_model" "this" {
		  name        = local.model
		  credential  = ""
		  constraints = "mem=2G  cores=2"
		  annotations = { team = "blue", none = "" }
		  config = {
		    update-status-hook-interval = "600s"
		    automatically-retry-hooks   = false
		    resource-tags               = "b=2 a=1"
		    default-base                = "ubuntu@22.04"
		    no-proxy                    = null
		  }
		  cloud { name = local.machine_cloud }
		}
		data "juju_model" "by_uuid" { uuid = juju_model.this.uuid }
		data "juju_model" "by_name" {
		  name  = data.juju_model.by_uuid.name
		  owner = data.juju_model.by_uuid.owner
		}`
	tf.Apply(plan)
	uuid, settings := tf.Juju.UUID(tf.Model), modelconfig.NewClient(tf.Juju.Conn(tf.Model))
	tf.ExpectAttr(modelAddress, "id", uuid)
	tf.ExpectAttr(modelAddress, "type", "iaas")
	tf.ExpectAttr("data.juju_model.by_name", "uuid", uuid)
	if credential := tf.Attr(modelAddress, "credential"); credential == "" || strings.Contains(credential, "/") {
		t.Errorf("the stored credential is %q, want its short name", credential)
	}
	constraints, err := settings.GetModelConstraints()
	tf.Must(err)
	harness.Equal(t, constraints.String(), "cores=2 mem=2048M")
	tf.Plan(edited(t, plan, "mem=2G  cores=2", "cores=2 mem=2048", "600s", "10m", "b=2 a=1", "a=1 b=2")).ExpectEmpty()

	tf.Must(settings.ModelSet(map[string]any{"ftp-proxy": "ftp://127.0.0.1:1", "update-status-hook-interval": "7m"}))
	plan = edited(t, plan, "automatically-retry-hooks   = false", "", `"blue"`, `"red"`, `"mem=2G  cores=2"`, `""`)
	tf.Apply(plan)
	config := tf.Juju.ModelConfig(tf.Model)
	harness.Equal(t, []string{config["automatically-retry-hooks"], config["update-status-hook-interval"], config["ftp-proxy"]},
		[]string{"true", "600s", "ftp://127.0.0.1:1"})
	notes, err := annotations.NewClient(tf.Juju.Conn(tf.Model)).Get([]string{"model-" + uuid})
	tf.Must(err)
	harness.Equal(t, notes[0].Annotations, map[string]string{"team": "red"})
	constraints, err = settings.GetModelConstraints()
	tf.Must(err)
	harness.Equal(t, constraints.String(), "")
	constraints.CpuCores = new(uint64(4))
	tf.Must(settings.SetModelConstraints(constraints))
	tf.ExpectEmptyPlan()
	constraints.CpuCores = nil
	tf.Must(settings.SetModelConstraints(constraints))
	tf.PlanFails(edited(t, plan, "no-proxy                    = null", `firewall-mode = "none"`), "firewall-mode", "cannot change")

	// An import takes every key that is set. One that the configuration does not name is never reset.
	plan = edited(t, plan, "cloud { name = local.machine_cloud }", "")
	tf.Config(plan)
	tf.Reimport(modelAddress, tf.Model)
	tf.Apply(edited(t, plan, "600s", "20m"))
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["ftp-proxy"], "ftp://127.0.0.1:1")
	harness.Equal(t, tf.Juju.UUID(tf.Model), uuid)
	tf.Destroy()
}

func TestModel_takenName(t *testing.T) {
	tf := harness.New(t, harness.PlanWarnings)
	uuid := tf.Juju.AddModel(tf.Model)
	tf.ApplyFails(harness.AnyModel, "Cannot create model", "already exists", "terraform import", uuid).ExpectWarning("is taken")
	harness.Equal(t, tf.State().Managed(), nil)
}

// Two owners each have a model of one name.
func TestModel_identity(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	first, second := tf.Juju.AddUser(tf.Name("a")), tf.Juju.AddUser(tf.Name("b"))
	tf.Juju.AddModel(first.Name + "/" + tf.Model)
	uuid := tf.Juju.AddModel(second.Name + "/" + tf.Model)
	tf.Juju.Grant(uuid, harness.User{Name: tf.Account.Username}, "write")
	plan := func(reference string) string {
		return fmt.Sprintf(`
			resource "juju_application" "web" {
			  %s
			  charm { name = "web" }
			}`, reference)
	}
	tf.PlanFails(plan("model = local.model"), "several owners", first.Name+"/"+tf.Model, second.Name+"/"+tf.Model)
	tf.ApplyOnly(plan(fmt.Sprintf(`model = "%s/%s"`, second.Name, tf.Model)))
	harness.Equal(t, tf.Juju.Applications(uuid), []string{"web"})
	tf.Plan(plan(fmt.Sprintf("model_uuid = %q", uuid))).ExpectEmpty()
	tf.Plan(plan(fmt.Sprintf(`model = "%s/%s"`, first.Name, tf.Model))).Expect("juju_application.web", harness.Replace)
}

// A data source with depends_on is read only at apply, so its UUID is unknown at plan.
func TestModel_lateUUIDReplacesNothing(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("0.14"))
	plan := edited(t, harness.MachineModel, "cloud {", "annotations = { run = 1 }\n cloud {") + `
		data "juju_model" "this" {
		  name       = local.model
		  depends_on = [juju_model.this]
		}` + edited(t, appHCL("db", dbCharm), "juju_model.this", "data.juju_model.this")
	tf.ApplyOnly(plan)
	plan = edited(t, plan, "run = 1", "run = 2", "[juju_model.this]", "[juju_model.this, juju_model.new]") + secondModelHCL("")
	applyExactly(tf, plan, harness.Actions{modelAddress: harness.Update, "juju_model.new": harness.Create, dbAddress: harness.Update})
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
}

// At plan a new model's UUID looks the same as a late one, so a move takes -replace, unless the old model goes.
func TestModel_moveToANewModel(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Terraform("1.3"))
	web := appHCL("web", webCharm, "units = 0")
	tf.ApplyOnly(harness.MachineModel + web)
	plan := harness.MachineModel + secondModelHCL("") + edited(t, web, "juju_model.this", "juju_model.new")
	tf.Plan(plan).ExpectAll(harness.Actions{"juju_model.new": harness.Create, webAddress: harness.Update}).
		ExpectWarning("stays in its model", "-replace")
	tf.Apply(plan, "-replace="+webAddress)
	harness.Equal(t, [][]string{tf.Juju.Applications(tf.Model), tf.Juju.Applications(tf.Name("new"))}, [][]string{nil, {"web"}})

	third := edited(t, secondModelHCL(""), `"new"`, `"third"`, "-new", "-third")
	plan = harness.MachineModel + third + edited(t, web, "juju_model.this", "juju_model.third")
	applyExactly(tf, plan, harness.Actions{"juju_model.new": harness.Delete, "juju_model.third": harness.Create, webAddress: harness.Replace})
	harness.Equal(t, tf.Juju.Applications(tf.Name("third")), []string{"web"})
}

func TestModel_removalWithAStuckUnit(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	plan := edited(t, harness.MachineModel, "cloud {", expiringHCL("delete")+"\ncloud {")
	tf.ApplyOnly(plan)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, `hook failed: "stop"`))
	tf.Run("destroy", "-auto-approve").ExpectError("Cannot delete model", "web/0", "hook failed", "force_destroy")
	tf.ApplyOnly(edited(t, plan, expiringHCL("delete"), "force_destroy = true\nforce_no_wait = true"))
	tf.Destroy()
}

func TestModel_leftoversAreExplained(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Kubernetes)
	tf.Front.Inject(faultproxy.Rule{
		Call: "ModelManager.CreateModel", Times: faultproxy.Always,
		Fault: faultproxy.Refuse("already exists", fmt.Sprintf("failed to create environ: namespace %q already exists", tf.Model)),
	})
	impatient := strings.Replace(harness.KubernetesModel, "cloud {", expiringHCL("create")+"\ncloud {", 1)
	tf.ApplyFails(impatient, "an earlier model of that name left something behind", "delete its namespace")
	tf.Plan(impatient).Expect(modelAddress, harness.Create)
}
