package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestDataSourceAction(t *testing.T) {
	tf := newActionTest(t)
	plan := actionOnDB("this", "backup", "") + `
		data "juju_action" "this" {
		  model_uuid = juju_action.this.model_uuid
		  action_id  = juju_action.this.action_id
		}`
	tf.Apply(plan)
	uuid, task := tf.Juju.UUID(tf.Model), tf.Attr("juju_action.this", "action_id")
	tf.ExpectAttr("juju_action.this", "id", uuid+":db:backup:"+task)
	tf.ExpectAttr("data.juju_action.this", "id", uuid+":"+task)
	tf.ExpectAttr("data.juju_action.this", "output", tf.Attr("juju_action.this", "output"))
	harness.Contains(t, tf.Attr("data.juju_action.this", "output"), `"return-code"`)
	tf.PlanFails(edited(t, plan, "juju_action.this.action_id", `"9999"`), `task "9999" does not exist`)
}
