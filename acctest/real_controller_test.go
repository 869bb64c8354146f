package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
)

// These tests cover much with few machines, so that they suit a real controller.
// Run on the sandbox as well, they show that the two agree.

// twoModelStack takes db's channel and the rest of web's arguments.
const twoModelStack = harness.MachineModel + `
resource "juju_application" "db" {
  model_uuid         = juju_model.this.uuid
  storage_directives = { data = "rootfs,1G" }
  config             = { ratio = "0.250" }
  charm {
    name    = "db"
    channel = %q
  }
}

resource "juju_application" "web" {
  model_uuid = juju_model.this.uuid
  charm { name = "web" }
  %s
}

resource "juju_application" "logger" {
  model_uuid = juju_model.this.uuid
  charm { name = "logger" }
}

resource "juju_integration" "db" {
  model_uuid = juju_model.this.uuid
  application { name = juju_application.web.name }
  application { name = juju_application.db.name }
}

resource "juju_integration" "logs" {
  model_uuid = juju_model.this.uuid
  application { name = juju_application.logger.name }
  application { name = juju_application.web.name }
}

resource "juju_offer" "db" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.db.name
  endpoints        = ["db"]
}

resource "juju_model" "consumer" {
  name = "${local.model}-consumer"
  cloud { name = local.machine_cloud }
}

resource "juju_application" "site" {
  model_uuid = juju_model.consumer.uuid
  name       = "site"
  charm {
    name = "web"
    base = "ubuntu@24.04"
  }
}

resource "juju_integration" "remote" {
  model_uuid = juju_model.consumer.uuid
  application { name = juju_application.site.name }
  application { offer_url = juju_offer.db.url }
}
`

func TestRealController_applications(t *testing.T) {
	tf := harness.New(t)
	consumer := tf.Name("consumer")

	tf.Apply(fmt.Sprintf(twoModelStack, "14/stable", `
		config      = { title = "first" }
		constraints = "mem=1G"
		expose {}`))
	awaitSettledModel(tf, tf.Model, "db/0", "logger/0", "web/0")
	awaitSettledModel(tf, consumer, "site/0")
	tf.Juju.Eventually("the offer is in use", func() bool { return tf.Juju.Status(tf.Model).Offers["db"].ActiveConnectedCount == 1 })
	tf.ExpectEmptyPlan()
	harness.Equal(t, tf.Juju.Application(tf.Model, "web").Exposed, true)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 1)
	storage := tf.Juju.Status(tf.Model).Storage
	if len(storage) != 1 || storage[0].StorageTag != "storage-data-0" || storage[0].Status.Status != "attached" {
		t.Errorf("want data/0 attached, got %+v", storage)
	}

	tf.Apply(fmt.Sprintf(twoModelStack, "14/edge", `
		units       = 2
		config      = { title = "second", port = 8080 }
		constraints = "mem=2G cores=1"`))
	awaitSettledModel(tf, tf.Model, "db/0", "logger/0", "logger/1", "web/0", "web/1")
	harness.Equal(t, tf.Juju.Application(tf.Model, "web").Exposed, false)
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 3)
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["port"], "8080")
	harness.Equal(t, *tf.Juju.Constraints(tf.Model, "web").Mem, 2048)

	tf.ApplyOnly(fmt.Sprintf(twoModelStack, "14/edge", `constraints = "mem=2G cores=1"`))
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0"})
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["title"], "Welcome")

	reimportAll(tf, "juju_application.db", "juju_application.logger", "juju_offer.db", "juju_integration.remote")
	tf.Destroy()
}

func TestRealController_restartDuringApply(t *testing.T) {
	tf := harness.New(t, harness.ControllerRestart)
	tf.Juju.AddModel(tf.Model)
	apply := tf.StartApply(`
		resource "juju_application" "db" {
		  model = local.model
		  charm { name = "db" }
		}

		resource "juju_application" "web" {
		  count = 12
		  model = local.model
		  name  = "web-n${count.index}"
		  units = 0
		  charm { name = "web" }
		}

		resource "juju_integration" "db" {
		  count = 12
		  model = local.model
		  application { name = juju_application.web[count.index].name }
		  application { name = juju_application.db.name }
		}

		# It keeps the apply going until a machine has started.
		resource "juju_wait" "db" {
		  model        = local.model
		  applications = [juju_application.db.name]
		  depends_on   = [juju_integration.db]
		}`, "-parallelism=2")
	var status *params.FullStatus
	tf.Juju.Eventually("the apply has begun", func() bool {
		status = tf.Juju.Status(tf.Model)
		return len(status.Applications) > 0
	})
	if status.Applications["db"].Status.Status == "active" {
		t.Fatal("the apply was over before the restart")
	}
	tf.RestartController()
	apply.Wait().ExpectSuccess().ExpectNoWarnings()
	tf.ExpectEmptyPlan()
	harness.Equal(t, len(tf.Juju.Applications(tf.Model)), 13)
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
	for i := range 12 {
		harness.Equal(t, tf.Juju.Related(tf.Model, fmt.Sprint("web-n", i), "db"), true)
	}
	tf.Destroy()
}

// awaitSettledModel waits until a model has just those units, subordinates
// included, each active and idle on its application's charm.
func awaitSettledModel(tf *harness.Test, model string, units ...string) {
	tf.Juju.Eventually(strings.Join(units, ", ")+" have settled", func() bool {
		found := map[string]params.UnitStatus{}
		for _, application := range tf.Juju.Status(model).Applications {
			for name, unit := range application.Units {
				found[name] = unit
				maps.Copy(found, unit.Subordinates)
			}
		}
		for _, unit := range found {
			// Juju names a unit's charm only while it differs from the application's.
			if unit.WorkloadStatus.Status != "active" || unit.AgentStatus.Status != "idle" || unit.Charm != "" {
				return false
			}
		}
		return slices.Equal(slices.Sorted(maps.Keys(found)), units)
	})
}

// reimportAll forgets the resources, imports each by its stored ID, and expects an empty plan.
func reimportAll(tf *harness.Test, addresses ...string) {
	before := tf.State().Resources
	tf.Run(append([]string{"state", "rm"}, addresses...)...).ExpectSuccess()
	for _, address := range addresses {
		tf.Import(address, before[address].Attributes["id"])
	}
	tf.ExpectEmptyPlan()
}
