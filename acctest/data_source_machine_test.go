package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestDataSourceMachine_addressesAndInstance(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.Juju.AddModel(tf.Model)
	plan := func(conditions string, settings ...string) string {
		return machineHCL("this", settings...) + fmt.Sprintf(`
			output "whole" { value = juju_machine.this }
			data "juju_machine" "this" {
			  model                 = local.model
			  machine_id            = juju_machine.this.machine_id
			  wait_for_ip_addresses = %s
			}`, conditions)
	}
	tf.Apply(plan(`["any"]`))
	live := tf.Juju.Status(tf.Model).Machines[tf.Attr("juju_machine.this", "machine_id")]
	tf.ExpectAttr("data.juju_machine.this", "ip_addresses.#", "1")
	tf.ExpectAttr("data.juju_machine.this", "ip_addresses.0", harness.NotEmpty(t, live.IPAddresses)[0])
	tf.ExpectAttr("data.juju_machine.this", "instance_id", string(live.InstanceId))
	tf.ExpectAttr("juju_machine.this", "instance_id", "")

	// State from before the attribute gets the value, although nobody waited for the hostname.
	older := tf.Fork()
	older.Config(machineHCL("this"))
	older.WriteFile("terraform.tfstate", editedInstances(tf, tf.ReadFile("terraform.tfstate"), func(_ string, instance map[string]any) {
		delete(instance["attributes"].(map[string]any), "instance_id")
	}))
	older.Run("refresh").ExpectSuccess()
	older.ExpectAttr("juju_machine.this", "instance_id", string(live.InstanceId))

	tf.Apply(plan("null", "wait_for_hostname = true"))
	tf.ExpectAttr("juju_machine.this", "instance_id", string(live.InstanceId))
	tf.ExpectAttr("data.juju_machine.this", "ip_addresses.0", live.IPAddresses[0])
	tf.PlanFails(plan(`["inside"]`), `"inside" is not "public"`)
}
