package acctest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

// These tests cover much with few machines, so that they suit a real controller.
// Run on the sandbox as well, they show that the two agree.

// twoModelStack takes db's channel, the rest of web's arguments and site's base.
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
    base = %q
  }
}

resource "juju_integration" "remote" {
  model_uuid = juju_model.consumer.uuid
  application { name = juju_application.site.name }
  application { offer_url = juju_offer.db.url }
}
`

func TestRealController_applications(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	consumer := tf.Name("consumer")

	// One at a time, since this test names units: Juju skips a number when two deployments contend.
	tf.Apply(fmt.Sprintf(twoModelStack, "14/stable", `
		config      = { title = "first" }
		constraints = "mem=1G"
		expose {}`, tf.OtherBase()), "-parallelism=1")
	awaitSettledModel(tf, tf.Model, "db/0", "logger/0", "web/0")
	awaitSettledModel(tf, consumer, "site/0")
	tf.Juju.Settle(tf.Model) // the sandbox starts a unit before its storage is attached
	tf.Juju.Eventually("the offer is in use", func() bool { return tf.Juju.Status(tf.Model).Offers["db"].ActiveConnectedCount == 1 })
	tf.ExpectEmptyPlan()
	tf.Juju.ExpectExposed(tf.Model, "web")
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 1)
	storage := tf.Juju.Status(tf.Model).Storage
	if len(storage) != 1 || storage[0].StorageTag != "storage-data-0" || storage[0].Status.Status != "attached" {
		t.Errorf("want data/0 attached, got %+v", storage)
	}

	tf.Apply(fmt.Sprintf(twoModelStack, "14/edge", `
		units       = 2
		config      = { title = "second", port = 8080 }
		constraints = "mem=2G cores=1"`, tf.OtherBase()))
	awaitSettledModel(tf, tf.Model, "db/0", "logger/0", "logger/1", "web/0", "web/1")
	tf.Juju.ExpectNotExposed(tf.Model, "web")
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 3)
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["port"], "8080")
	harness.Equal(t, *tf.Juju.Constraints(tf.Model, "web").Mem, 2048)

	tf.ApplyOnly(fmt.Sprintf(twoModelStack, "14/edge", `constraints = "mem=2G cores=1"`, tf.OtherBase()))
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0"})
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["title"], "Welcome")

	imported := []string{"juju_application.logger", "juju_offer.db", "juju_integration.remote"}
	if tf.Can(transport.ShowDirectives) { // TestJuju29_storageDirectives has the import without them
		imported = append(imported, dbAddress)
	}
	reimportBy(tf, sameID, imported...)
	tf.Destroy()
}

// tenantModel is the administrator's configuration: a model, and a user who has no other.
const tenantModel = harness.MachineModel + `
resource "juju_user" "tenant" {
  name     = "${local.model}-tenant"
  password = %q
}

resource "juju_access_model" "tenant" {
  model_uuid = juju_model.this.uuid
  access     = "admin"
  users      = [juju_user.tenant.name]
}
`

// tenantWorkload is that user's configuration.
func tenantWorkload(tf *harness.Test, edition, ports string) string {
	secret := inModelHCL("juju_secret", "token", `name = "token"`, `value = { word = "`+edition+`-secret" }`)
	const grant = "granted_secrets = [juju_secret.token.secret_id]\nconfig = { token = juju_secret.token.secret_uri }"
	return fmt.Sprintf(tenantResources, edition, ports, tf.OtherBase(), ifCan(tf, transport.Secrets, grant)) +
		ifCan(tf, transport.Secrets, secret)
}

// tenantResources takes an edition, the ports, a base and more of the application's arguments.
const tenantResources = `
resource "juju_machine" "host" {
  model             = local.model
  base              = %[3]q
  constraints       = "mem=1G"
  wait_for_hostname = true
}

resource "juju_application" "reader" {
  model           = local.model
  name            = "reader"
  machines        = [juju_machine.host.machine_id]
  resources       = { words = "./words.txt" }
  charm { path = "reader.charm" }
  %[4]s
}

resource "juju_wait" "reader" {
  model        = local.model
  applications = [juju_application.reader.name]
  triggers     = { charm = juju_application.reader.charm_hash }
}

resource "juju_open_ports" "reader" {
  model       = local.model
  application = juju_application.reader.name
  ports       = %[2]q
}

resource "juju_action" "echo" {
  model            = local.model
  application_name = juju_application.reader.name
  action_name      = "echo"
  args             = { say = %[1]q }
  depends_on       = [juju_wait.reader]
}

output "said" { value = jsondecode(juju_action.echo.output).say }
`

func TestRealController_tenant(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	user := harness.User{Name: tf.Name("tenant"), Password: rand.Text()}
	tf.Apply(fmt.Sprintf(tenantModel, user.Password))
	tenant := tf.Fork()
	tenant.LoginAs(user)
	reader := func() params.UnitStatus { return tf.Juju.Application(tf.Model, "reader").Units["reader/0"] }

	writeReader(tenant, "first")
	tenant.Apply(tenantWorkload(tf, "first", "443/TCP, 8000-8010/udp, icmp")).ExpectNoWarnings()
	harness.Equal(t, reader().WorkloadStatus.Status, "active")
	harness.Equal(t, reader().Machine, tenant.Attr("juju_machine.host", "machine_id"))
	harness.Equal(t, slices.Sorted(slices.Values(reader().OpenedPorts)), []string{"443/tcp", "8000-8010/udp", "icmp"})
	harness.Equal(t, tenant.Output("said"), "first")
	tenant.ExpectAttr("juju_machine.host", "hostname", tf.Juju.Status(tf.Model).Machines["0"].Hostname)
	expectReaderSaw(tf, "first")

	writeReader(tenant, "second")
	tenant.Apply(tenantWorkload(tf, "second", "80,443")).ExpectNoWarnings()
	harness.Equal(t, slices.Sorted(slices.Values(reader().OpenedPorts)), []string{"443/tcp", "80/tcp"})
	harness.Equal(t, tenant.Output("said"), "second")
	expectReaderSaw(tf, "second")

	imported := []string{"juju_machine.host"}
	if tf.Can(transport.Secrets) {
		imported = append(imported, "juju_secret.token")
	}
	reimportBy(tenant, sameID, imported...)
	tenant.Destroy()
	tf.Destroy()
}

func TestRealController_restartDuringApply(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.ControllerRestart, harness.Terraform("1.4"))
	tf.Juju.AddModel(tf.Model)
	apply := tf.StartApply(`
		# Juju never recovers a machine whose instance it was making when it stopped, so the machine comes after the restart.
		resource "terraform_data" "restarted" {
		  provisioner "local-exec" { command = "until [ -e restarted ]; do sleep 0.2; done" }
		}

		resource "juju_application" "db" {
		  model      = local.model
		  depends_on = [terraform_data.restarted]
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
		}`, "-parallelism=3")
	tf.Juju.Eventually("the apply has begun", func() bool { return len(tf.Juju.Applications(tf.Model)) > 0 })
	tf.RestartController()
	tf.WriteFile("restarted", "")
	apply.Wait().ExpectSuccess().ExpectNoWarnings()
	tf.ExpectEmptyPlan()
	harness.Equal(t, len(tf.Juju.Applications(tf.Model)), 13)
	harness.Equal(t, len(tf.Juju.Units(tf.Model, "db")), 1)
	for i := range 12 {
		tf.Juju.ExpectRelated(tf.Model, fmt.Sprint("web-n", i), "db")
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

// readerHook makes a unit's status show its charm's edition, its resource and, given a line that reads one, its secret.
const readerHook = `#!/bin/sh
set -eu
case $JUJU_DISPATCH_PATH in
actions/*) exec action-set "say=$(action-get say)" ;;
hooks/stop | hooks/remove) exit ;; # a dying application gets no resources
esac
words=$(resource-get words)
%s
status-set active "$(cat edition) $(cat "$words")${secret+ $secret}"
`

// writeReader writes an edition of the local charm, and of its file resource.
func writeReader(tf *harness.Test, edition string) {
	tf.WriteFile("words.txt", edition+"-file")
	writeCharmArchive(tf, "reader.charm", map[string]string{
		"metadata.yaml": "name: reader\nsummary: s\ndescription: d\nresources:\n  words: {type: file, filename: words.txt}\n",
		"manifest.yaml": "bases:\n- {name: ubuntu, channel: '" + tf.OtherVersion() + "', architectures: [amd64]}\n",
		"config.yaml":   "options:\n  token: {type: " + cmp.Or(ifCan(tf, transport.Secrets, "secret"), "string") + ", description: d}\n",
		"actions.yaml":  "echo:\n  params:\n    say: {type: string}\n",
		"edition":       edition + "-charm",
		"dispatch":      fmt.Sprintf(readerHook, ifCan(tf, transport.Secrets, `secret=$(secret-get --refresh "$(config-get token)" word)`)),
	})
}

// expectReaderSaw checks what reached the unit. The sandbox runs no hooks, so there it has nothing to show.
func expectReaderSaw(tf *harness.Test, edition string) {
	if !tf.Juju.HasRealAgents() {
		return
	}
	want := fmt.Sprintf("%[1]s-charm %[1]s-file", edition) + ifCan(tf, transport.Secrets, " "+edition+"-secret")
	tf.Juju.Eventually("the unit says "+want, func() bool {
		return tf.Juju.Application(tf.Model, "reader").Units["reader/0"].WorkloadStatus.Info == want
	})
}
