package acctest

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const enqueueCall = "Action.EnqueueOperation"

func actionOnDB(label, action, settings string) string {
	return inModelHCL("juju_action", label, `application_name = "db"`, fmt.Sprintf("action_name = %q", action), settings)
}

func newActionTest(t *testing.T, needs ...harness.Need) *harness.Test {
	tf := harness.New(t, append(needs, harness.Machines, harness.Faults)...)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "db", "db")
	tf.Juju.AwaitUnits(tf.Model, "db", 1)
	return tf
}

func expectActionRuns(t *testing.T, tf *harness.Test, receiver, action string, want int) {
	t.Helper()
	tf.Juju.Settle(tf.Model)
	harness.Equal(t, tf.Juju.ActionRuns(tf.Model, receiver, action), want)
}

func TestAction_lifeCycle(t *testing.T) {
	tf := newActionTest(t)
	tf.Juju.Scale(tf.Model, "db", 2)
	leader := "db/0"
	if tf.Meets(harness.SandboxControl) {
		leader = "db/1"
		tf.Must(tf.Sandbox.SetLeader(tf.Model, leader))
	}
	const args = `args = { target = "007 $(x) 'y'", copies = 3, ratio = 0.5, compress = true }` + "\n"
	restore := actionOnDB("restore", "restore", `unit = "db/0"`+"\n"+`args = { source = juju_action.backup.action_id }`)

	tf.Apply(actionOnDB("backup", "backup", args) + restore)
	tf.ExpectAttr("juju_action.backup", "output", `{"compress":"true","copies":"3","ratio":"0.5","return-code":0,"target":"007 $(x) 'y'"}`)
	id := tf.Juju.UUID(tf.Model) + ":db:backup:" + tf.Attr("juju_action.backup", "action_id")
	tf.ExpectAttr("juju_action.backup", "id", id)
	expectActionRuns(t, tf, leader, "backup", 1)
	expectActionRuns(t, tf, "db/0", "restore", 1)

	tf.Plan(actionOnDB("backup", "backup", args+`unit = "db/leader"`) + restore).ExpectEmpty()
	tf.Config(actionOnDB("backup", "backup", args) + restore)
	tf.Reimport("juju_action.backup", tf.Model+":"+tf.Attr("juju_action.backup", "action_id"))
	tf.ExpectAttr("juju_action.backup", "id", id)
	tf.Reimport("juju_action.backup", id)

	// The first triggers of an imported action are only recorded.
	tf.ApplyOnly(actionOnDB("backup", "backup", args+`triggers = { n = 1 }`) + restore)
	expectActionRuns(t, tf, "db", "backup", 1)
	plan := actionOnDB("backup", "backup", args+`triggers = { n = 2 }`) + restore
	tf.Apply(plan)
	expectActionRuns(t, tf, "db", "backup", 2)
	expectActionRuns(t, tf, "db", "restore", 2)

	result := tf.PlanFails(actionOnDB("a", "bakup", "")+actionOnDB("b", "restore", "")+
		actionOnDB("c", "backup", `args = { copis = 1 }`)+actionOnDB("d", "backup", `args = { copies = "many" }`), `did you mean "backup"?`)
	result.ExpectError(`needs the argument "source"`).ExpectError(`did you mean "copies"?`).ExpectError(`argument "copies"`, "integer")

	tf.Setenv("TF_VAR_key", "hunter2")
	secret := `
		variable "key" {}` + actionOnDB("secret", "restore", `args = { source = "tape", key = var.key }`)
	result = tf.ApplyFails(plan+secret+actionOnDB("fails", "backup", `args = { fail = "the disk is full" }`)+actionOnDB("absent", "backup", `unit = "db/7"`),
		`Cannot run action "backup"`, leader, "the disk is full")
	result.ExpectError("no unit db/7").ExpectError(`action "restore"`, "key", "pattern")
	for _, failure := range harness.NotEmpty(t, result.Errors) {
		harness.NotContains(t, strings.ToLower(failure.Summary+" "+failure.Detail), "hunter2")
	}
	harness.Equal(t, tf.State().Managed(), []string{"juju_action.backup", "juju_action.restore"})

	tf.Juju.RemoveApplication(tf.Model, "db")
	tf.Plan(plan).ExpectAll(harness.Actions{"juju_action.backup": harness.Create, "juju_action.restore": harness.Create})
}

func TestAction_lostReply(t *testing.T) {
	tf := newActionTest(t)
	plan := actionOnDB("same", "backup", "count = 3")

	tf.Front.Inject(faultproxy.Rule{Call: enqueueCall, Fault: faultproxy.Refuse("", "the queue is closed")})
	tf.ApplyFails(plan, "queue is closed")
	harness.Equal(t, len(tf.State().Managed()), 2)
	harness.Equal(t, tf.Tainted(), nil)

	// Earlier runs with the same arguments must not pass for the one whose reply is lost.
	lost := tf.Front.Inject(faultproxy.Rule{Call: enqueueCall, Times: faultproxy.Always, Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: "Action.Actions", Fault: faultproxy.LoseReply()})
	tf.Apply(plan)
	harness.Equal(t, lost.Hits(), 1)
	expectActionRuns(t, tf, "db", "backup", 3)
	ids := map[string]bool{}
	for i := range 3 {
		ids[tf.Attr(fmt.Sprintf("juju_action.same[%d]", i), "action_id")] = true
	}
	harness.Equal(t, len(ids), 3)
	lost.Remove()

	// A request that leaves no trace may yet be running, so it is not sent again.
	plan = actionOnDB("dropped", "backup", "")
	tf.Front.Inject(faultproxy.Rule{Call: enqueueCall, Fault: faultproxy.Drop()})
	tf.ApplyFails(plan, "not known whether Juju queued", "RUNS THE ACTION AGAIN", "terraform untaint")
	expectActionRuns(t, tf, "db", "backup", 3)
	tf.ApplyOnly(plan).ExpectWarning("unfinished run", "juju operations")
	expectActionRuns(t, tf, "db", "backup", 4)
}

func TestAction_timeout(t *testing.T) {
	tf := newActionTest(t, harness.SandboxControl, harness.PlanWarnings)
	plan := func(timeout string) string {
		return actionOnDB("backup", "backup", fmt.Sprintf("args = { target = \"tape\" }\ntimeouts { create = %q }", timeout))
	}
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.ApplyFails(plan(expiring), "Timed out", "on db/0, which is pending", "RUNS THE ACTION AGAIN", "terraform untaint")
	id := tf.Attr("juju_action.backup", "action_id")
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	tf.Plan(plan("5m")).Expect("juju_action.backup", harness.Replace).ExpectWarning(`runs action "backup"`, "again", "juju show-task "+id)

	tf.Run("untaint", "juju_action.backup").ExpectSuccess()
	tf.Apply(plan("5m"))
	tf.ExpectAttr("juju_action.backup", "action_id", id)
	tf.ExpectAttr("juju_action.backup", "output", `{"return-code":0,"target":"tape"}`)
	expectActionRuns(t, tf, "db", "backup", 1)
}

func TestAction_interrupt(t *testing.T) {
	tf := newActionTest(t)
	plan := actionOnDB("restore", "restore", `args = { source = "tape" }`) + actionOnDB("after", "backup", "depends_on = [juju_action.restore]")
	queued := silenceAfter(tf, faultproxy.Rule{Call: enqueueCall})
	tf.StartApply(plan).Await(queued).Interrupt().Wait()
	harness.Equal(t, tf.State().Managed(), []string{"juju_action.restore"})
	harness.Equal(t, tf.Tainted(), nil)
	expectActionRuns(t, tf, "db", "backup", 0)

	tf.Apply(plan)
	tf.ExpectAttr("juju_action.restore", "output", `{"return-code":0,"source":"tape"}`)
	expectActionRuns(t, tf, "db", "restore", 1)
	expectActionRuns(t, tf, "db", "backup", 1)
}
