package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func modelAt(t *testing.T, version string) string {
	return modelWith(t, fmt.Sprintf("agent_version = %q", version))
}

func TestModel_agentVersion(t *testing.T) {
	tf := harness.New(t)
	controller, _ := tf.Juju.Controller().ServerVersion()
	tf.PlanFails(modelAt(t, "4.99.0"), "above the controller's version, "+controller.String())
	tf.Apply(modelAt(t, controller.ToPatch().String()))
	harness.Equal(t, tf.Juju.Status(tf.Model).Model.Version, controller.String())
	tf.PlanFails(modelAt(t, "2.8.0"), "cannot downgrade it to 2.8.0")
	tf.Config(harness.AnyModel)
	tf.Reimport(modelAddress, tf.Model)
	tf.ExpectAttr(modelAddress, "agent_version", controller.String())
	tf.Destroy()
}

func TestModel_upgrade(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Faults, harness.Superuser)
	const old = "3.6.1"
	controller, _ := tf.Juju.Controller().ServerVersion()
	current := controller.String()
	versions := func() []string {
		status := tf.Juju.Status(tf.Model)
		return []string{
			status.Model.Version, status.Machines["0"].AgentStatus.Version, status.Applications["web"].Units["web/0"].AgentStatus.Version,
		}
	}
	plan := func(version string) string {
		return edited(t, modelAt(t, version), "local.any_cloud", "juju_credential.this.cloud[0].name") + `
			resource "juju_cloud" "this" {
			  name       = "${local.model}-maas"
			  type       = "maas"
			  auth_types = ["oauth1"]
			}
			resource "juju_credential" "this" {
			  name       = "deployer"
			  auth_type  = "oauth1"
			  attributes = { maas-oauth = "key" }
			  cloud { name = juju_cloud.this.name }
			}`
	}
	tf.ApplyOnly(plan(""))
	tf.ExpectAttr(modelAddress, "agent_version", current)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.Settle(tf.Model)
	tf.Must(tf.Sandbox.BackdateAgents(tf.Model, old))
	tf.ExpectEmptyPlan()
	tf.PlanFails(plan("3.7.0"), "above the controller's version")

	// The reply is lost, and the agents do nothing until the provider has looked at them twice since.
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	lost := tf.Front.Inject(faultproxy.Rule{Call: "ModelUpgrader.UpgradeModel", Fault: faultproxy.LoseReply()})
	apply := tf.StartApply(plan(current)).Await(lost.Done())
	for range 2 {
		apply.Await(tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Fault: faultproxy.LoseReply()}).Done())
	}
	harness.Equal(t, versions(), []string{current, old, old})
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, versions(), []string{current, current, current})
	tf.ExpectEmptyPlan()
	tf.Destroy()
}
