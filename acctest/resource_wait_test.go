package acctest

import (
	"fmt"
	"sync/atomic"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func waitPlan(settings string) string {
	return harness.MachineModel + `
		resource "juju_application" "web" {
		  model_uuid = juju_model.this.uuid
		  units      = 2
		  charm { name = "web" }
		}
		resource "juju_application" "logger" {
		  model_uuid = juju_model.this.uuid
		  charm { name = "logger" }
		}
		resource "juju_integration" "logs" {
		  model_uuid = juju_model.this.uuid
		  application { name = juju_application.web.name }
		  application {
		    name     = juju_application.logger.name
		    endpoint = "host"
		  }
		}
		resource "juju_wait" "this" {
		  model       = juju_model.this.name
		  settle_time = "0s"
		  depends_on  = [juju_integration.logs]
		  ` + settings + `
		}`
}

func TestWait_failureHarmsNothing(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.SandboxControl)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/1", control.Blocked, "needs a database"))
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "logger/0", control.Waiting, "no logs yet"))
	briefly := expiringHCL("create")

	tf.ApplyOnly(waitPlan(""), "-target=juju_integration.logs")
	tf.Must(tf.Sandbox.Settle(tf.Model))
	result := tf.ApplyFails(waitPlan(briefly), "Cannot finish the wait", "Timed out",
		"web/1 (blocked, agent idle: needs a database)", "logger/0 (waiting, agent idle: no logs yet)")
	harness.NotContains(t, result.Output, "web/0")
	harness.Equal(t, tf.State().Managed(), []string{"juju_application.logger", "juju_application.web", "juju_integration.logs", "juju_model.this"})
	harness.Equal(t, tf.Tainted(), nil)

	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "logger/0", control.Error, `hook failed: "start"`))
	onLaterPoll(t, tf, "logger/0", control.Error, `hook failed: "start"`)
	tf.ApplyFails(waitPlan(""), "in error", "logger/0", `hook failed: "start"`, "juju resolved", "fail_on_error")
	tf.ApplyFails(waitPlan("fail_on_error = false\n"+briefly), "Timed out", "logger/0 (error")

	onlyWeb := `
		applications = [juju_application.web.name]
		status       = ["active", "blocked"]
		`
	tf.Apply(waitPlan(onlyWeb))
	tf.ExpectAttr("juju_wait.this", "id", tf.Juju.UUID(tf.Model))
	tf.Plan(waitPlan(onlyWeb+"fail_on_error = false")).Expect("juju_wait.this", harness.Update)
	tf.Plan(waitPlan(onlyWeb+`triggers = { release = "2" }`)).Expect("juju_wait.this", harness.Replace)

	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "logger/0", control.Active, ""))
	tf.Juju.RemoveApplication(tf.Model, "web")
	harness.Equal(t, tf.Plan(waitPlan(onlyWeb)).Actions["juju_wait.this"], harness.Create)
}

func TestWait_settlesAndCanBeInterrupted(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.SandboxControl, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	plan := func(settle string) string {
		return fmt.Sprintf(`
			resource "juju_wait" "this" {
			  model       = local.model
			  settle_time = %q
			}`, settle)
	}
	setStatus := func(status control.Status) {
		if err := tf.Sandbox.SetUnitStatus(tf.Model, "web/0", status, "restarting"); err != nil {
			t.Error(err)
		}
	}

	third := tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Skip: 2})
	tf.StartApply(plan("1h")).Await(third.Reached()).Interrupt().Wait()
	tf.ExpectNotInState("juju_wait.this")

	// The unit is ready at the first look, and then not for a while.
	var recovered atomic.Bool
	tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Skip: 1, Before: func() { setStatus(control.Maintenance) }, Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Skip: 10, Before: func() { setStatus(control.Active); recovered.Store(true) }})
	tf.Setenv("TF_LOG", "INFO")
	result := tf.ApplyOnly(plan("1s"))
	if !recovered.Load() {
		t.Errorf("the wait ended while the unit was still in maintenance: %s", result)
	}
	harness.Contains(t, result.Log, "web/0 (maintenance, agent idle: restarting)")
}

// onLaterPoll gives a unit a status once a wait has certainly seen the one that it has now.
func onLaterPoll(t *testing.T, tf *harness.Test, unit string, status control.Status, message string) {
	tf.Front.Inject(faultproxy.Rule{Call: "Client.FullStatus", Skip: 8, Before: func() {
		if err := tf.Sandbox.SetUnitStatus(tf.Model, unit, status, message); err != nil {
			t.Error(err)
		}
	}})
}

func TestWait_imageIsCorrected(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.Faults)
	const pullError = `unknown container reason "ImagePullBackOff": Back-off pulling image`
	web := func(image string) string {
		return harness.KubernetesModel + appHCL("web", webPodCharm, fmt.Sprintf("resources = { image = %q }", image))
	}
	wait := ownResourceHCL("juju_wait", "web", "applications = [juju_application.web.name]", `settle_time = "15s"`)

	// The sandbox pulls no images, so it is told what Kubernetes would report.
	if !tf.Juju.HasRealAgents() {
		tf.ApplyOnly(web("registry.invalid/web:missing"))
		onLaterPoll(t, tf, "web/0", control.Error, pullError)
	}
	result := tf.ApplyFails(web("registry.invalid/web:missing")+wait, "in error", "cannot pull an image for web/0", "registry_credentials")
	harness.NotContains(t, result.Output, "hook")

	if !tf.Juju.HasRealAgents() {
		onLaterPoll(t, tf, "web/0", control.Active, "")
	}
	tf.Apply(web("1") + edited(t, wait, "15s", "0s"))
}

func TestWait_podIsNotScheduled(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes)
	tf.ApplyFails(harness.KubernetesModel+appHCL("web", webPodCharm, unschedulable)+
		ownResourceHCL("juju_wait", "web", "applications = [juju_application.web.name]", expiringHCL("create")),
		"Timed out", "kubectl describe pod -n "+tf.Model+" web-0", "cannot schedule")
}
