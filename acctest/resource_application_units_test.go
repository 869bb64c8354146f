package acctest

import (
	"slices"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func machinesOf(tf *harness.Test, application string) (machines []string) {
	for _, unit := range tf.Juju.Application(tf.Model, application).Units {
		machines = append(machines, unit.Machine)
	}
	slices.Sort(machines)
	return machines
}

func TestApplication_scale(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	plan := harness.MachineModel + appHCL("web", webCharm, "units = 1") + `
		output "machines" { value = length(juju_application.web.machines) }`
	tf.ApplyOnly(plan)
	tf.Apply(edited(t, plan, "units = 1", "units = 4"))
	harness.Equal(t, tf.Output("machines"), "4")

	tf.Juju.AwaitUnits(tf.Model, "web", 4)
	tf.Must(tf.Sandbox.SetLeader(tf.Model, "web/3"))
	tf.Apply(edited(t, plan, "units = 1", "units = 3"))
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0", "web/1", "web/3"})

	plan = edited(t, plan, "units = 1", "units = 2\n"+`units_to_remove = ["web/0"]`)
	tf.Apply(plan)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1", "web/3"})

	tf.Juju.Scale(tf.Model, "web", 3)
	applyInPlace(tf, plan, webAddress)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1", "web/3"})
}

// Terraform then plans the stored value, which names the machine of every unit.
func TestApplication_scaleWithIgnoredPlacement(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	ignored := []string{"placement", "machines"}
	plan := func(units string) string {
		hcl := harness.MachineModel
		for _, name := range ignored {
			hcl += appHCL(name, webCharm, "units = "+units, "lifecycle { ignore_changes = ["+name+"] }")
		}
		return hcl
	}
	tf.ApplyOnly(plan("3"))
	for _, name := range ignored {
		tf.Juju.AwaitUnits(tf.Model, name, 3)
		tf.Must(tf.Sandbox.SetLeader(tf.Model, name+"/2"))
	}
	tf.Apply(plan("1"))
	tf.Apply(plan("2"))
	for _, name := range ignored {
		harness.Equal(t, tf.Juju.Units(tf.Model, name), []string{name + "/2", name + "/3"})
	}
}

func TestApplication_placementHoldsWhileMachinesAreIgnored(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := func(units, placement string) string {
		return harness.MachineModel + appHCL("hosts", webCharm, "units = 3") +
			appHCL("web", webCharm, "units = "+units, `placement = "`+placement+`"`, "lifecycle { ignore_changes = [machines] }", "depends_on = [juju_application.hosts]")
	}
	tf.ApplyOnly(plan("3", "0,1,2"))
	tf.Apply(plan("2", "1,2"))
	harness.Equal(t, machinesOf(tf, "web"), []string{"1", "2"})
}

// The machines are those of another application, so their IDs are unknown when it is planned.
func TestApplication_machinesAndPlacement(t *testing.T) {
	tf := harness.New(t, harness.NestedContainers)
	base := `; base = "` + tf.OtherBase() + `"`
	plan := harness.MachineModel + appHCL("hosts", webCharm+base, "units = 2") +
		appHCL("web", webCharm+base, "machines = null", "units = 0") +
		appHCL("db", dbCharm, "machines = juju_application.hosts.machines") +
		appHCL("boxed", webCharm+base, `placement = "lxd:${sort(juju_application.hosts.machines)[0]}"`)
	tf.Apply(plan)
	harness.Equal(t, machinesOf(tf, "db"), []string{"0", "1"})
	harness.Equal(t, machinesOf(tf, "boxed"), []string{"0/lxd/0"})
	tf.ExpectAttr(dbAddress, "units", "2")
	tf.Plan(edited(t, plan, "machines = juju_application.hosts.machines", `placement = "1, 0"`)).ExpectEmpty()

	plan = edited(t, plan, "machines = null", `machines = ["1"]`, "units = 0", "units = null", "units = 2", "units = 3")
	tf.Apply(plan)
	harness.Equal(t, machinesOf(tf, "db"), []string{"0", "1", "2"})
	harness.Equal(t, machinesOf(tf, "web"), []string{"1"})

	plan = edited(t, plan, `machines = ["1"]`, `machines = ["0", "2"]`)
	applyInPlace(tf, plan, webAddress)
	harness.Equal(t, machinesOf(tf, "web"), []string{"0", "2"})
	reimportBy(tf, sameID, webAddress, "juju_application.boxed")
	tf.Destroy()
}

func TestApplication_subordinates(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	base := `; base = "` + tf.OtherBase() + `"`
	plan := harness.MachineModel + appHCL("web", webCharm+base, "units = 2") +
		appHCL("absent", loggerCharm+base) + appHCL("zero", loggerCharm+base, "units = 0") + appHCL("one", loggerCharm+base, "units = 1") +
		integrationHCL("zero", sideHCL("zero"), sideHCL("web")) + integrationHCL("one", sideHCL("web"), sideHCL("one"))
	tf.ApplyOnly(plan)
	tf.Juju.Eventually("the subordinates have units", func() bool { return len(tf.Juju.Application(tf.Model, "web").Units["web/1"].Subordinates) == 2 })
	tf.ExpectEmptyPlan()
	tf.ExpectAttr("juju_application.zero", "principal", "false")
	tf.ExpectAttr(webAddress, "principal", "true")
	tf.Plan(edited(t, plan, "units = 0", "", "units = 1", "units = 0")).ExpectEmpty()
	tf.Config(plan)
	reimportBy(tf, sameID, "juju_application.one")
	tf.Destroy()
}
