package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestProvider_lazyAPI(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	resources := inModelHCL("juju_application", "web", "units = 0", `charm { name = "web" }`) +
		inModelHCL("juju_storage_pool", "this", `name = "fast"`, `storage_provider = "tmpfs"`)
	more := machineHCL("this", `placement = "lxd:0"`) + secondModelHCL("")
	lazy := `provider "juju" { lazy_api = true }` + resources
	creations := harness.Actions{
		webAddress: harness.Create, "juju_storage_pool.this": harness.Create, "juju_machine.this": harness.Create,
		"juju_model.new": harness.Create,
	}

	offline := tf.Fork()
	offline.ForgetController()
	offline.PlanFails(resources, "Cannot configure the Juju provider")
	offline.Plan(edited(t, lazy, "lazy_api", "lazy_api_check") + more).ExpectAll(creations)
	offline.ApplyFails(lazy, `Cannot create application "web"`, "controller_addresses")

	tf.Plan(lazy + more).ExpectAll(creations)
	harness.Equal(t, tf.Front.Logins(), nil)
	tf.Apply(lazy)
	harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"web"})

	// What is stored is never planned without a refresh, and is still checked.
	tf.PlanFails(edited(t, lazy, "units = 0", "units = 0\nconfig = { titel = \"Shop\" }"), `no option "titel"`)
	offline.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	offline.PlanFails(lazy, `Cannot read application "web"`, "controller_addresses")
}

// A tainted object's successor is planned as any new object is, so lazy_api must not keep the guard from seeing what it needs.
func TestProvider_lazyAPIKeepsTheGuard(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	tf.Juju.AddModel(tf.Model)
	plan := func(machine string) string {
		return `provider "juju" { lazy_api = true }` + machineHCL("old") +
			inModelHCL("juju_application", "db", `charm { name = "db" }`, "machines = [juju_machine."+machine+".machine_id]")
	}
	tf.ApplyOnly(plan("old"))
	tf.Juju.Settle(tf.Model)
	tf.PlanFails(plan("new")+machineHCL("new"), "Refusing to move every unit")

	tf.Config(plan("old"))
	tf.Run("taint", dbAddress).ExpectSuccess()
	tf.Setenv(allowLossVariable, "true")
	tf.PlanFails(plan("old"), "along with its last unit")
}

func TestProvider_defaultTimeouts(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	const provider = "provider \"juju\" {\ndefault_timeouts { create = \"1ms\" }\n}"
	tf.PlanFails(edited(t, provider, "1ms", "soon")+storagePoolHCL("hasty", "tmpfs", ""), `"soon" is not a positive duration`)
	tf.Front.Inject(faultproxy.Rule{Call: "Storage.CreatePool", Params: `"hasty"`, Fault: faultproxy.Hang()})
	tf.ApplyFails(provider+storagePoolHCL("hasty", "tmpfs", "")+storagePoolHCL("patient", "tmpfs", `timeouts { create = "10m" }`),
		`storage pool "hasty"`, "timed out")
	harness.Equal(t, livePools(tf, "hasty", "patient"), map[string]string{"patient": "tmpfs map[]"})
}
