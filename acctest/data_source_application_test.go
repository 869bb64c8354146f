package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
)

func TestDataSourceApplication(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Kubernetes)
	uuid, pods := tf.Juju.AddModel(tf.Model), tf.Name("pods")
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.Scale(tf.Model, "web", 2)
	tf.Juju.Deploy(tf.Model, "logger", "logger")
	tf.Juju.Relate(tf.Model, "web", "logger:host")
	tf.Must(tf.Sandbox.SetLeader(tf.Model, "web/1"))
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Blocked, "needs a database"))
	tf.Must(tf.Sandbox.Settle(tf.Model))
	tf.Juju.AddKubernetesModel(pods)
	tf.Juju.Deploy(pods, "web", "web-k8s")

	tf.Apply(`
		data "juju_application" "web" {
		  model = local.model
		  name  = "web"
		}
		data "juju_application" "logger" {
		  model_uuid = "` + uuid + `"
		  name       = "logger"
		}
		resource "juju_wait" "pods" {
		  model       = "${local.model}-pods"
		  settle_time = "0s"
		}
		data "juju_application" "pods" {
		  model_uuid = juju_wait.pods.id
		  name       = "web"
		}
		output "summary" {
		  value = join(" ", [for u in data.juju_application.web.units : "${u.name}=${u.status}(${u.message})${length(u.open_ports)}"])
		}`)

	units := tf.Juju.Application(tf.Model, "web").Units
	harness.Equal(t, tf.Output("summary"), "web/0=blocked(needs a database)0 web/1=active()0")
	for path, want := range map[string]string{
		"model_uuid": uuid, "status": "blocked", "leader": "web/1", "address": units["web/1"].PublicAddress, "machines.#": "2",
		"unit_numbers.#": "2", "unit_numbers.0": "0", "unit_numbers.1": "1",
		"units.0.address": units["web/0"].PublicAddress, "units.0.machine": units["web/0"].Machine, "units.0.leader": "false", "units.1.leader": "true",
	} {
		tf.ExpectAttr("data.juju_application.web", path, want)
	}
	for path, want := range map[string]string{"model": tf.Model, "units.#": "2", "machines.#": "0", "unit_numbers.#": "0"} {
		tf.ExpectAttr("data.juju_application.logger", path, want)
	}
	onKubernetes := tf.Juju.Application(pods, "web")
	for path, want := range map[string]string{
		"status": "active", "address": onKubernetes.PublicAddress, "units.0.address": onKubernetes.Units["web/0"].Address, "machines.#": "0",
	} {
		tf.ExpectAttr("data.juju_application.pods", path, want)
	}

	result := tf.PlanFails(`
		data "juju_application" "absent" {
		  model = local.model
		  name  = "db"
		}
		data "juju_space" "absent" {
		  model = local.model
		  name  = "alpah"
		}`, `Cannot read application "db"`, "does not exist")
	result.ExpectError(`no space "alpah"; did you mean "alpha"?`)
}
