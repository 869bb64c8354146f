package acctest

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/modelconfig"

	"terraform-provider-juju/acctest/harness"
)

const unitNumbersOutput = `output "numbers" { value = join(",", juju_application.web.unit_numbers) }`

func TestApplication_unitNumbers(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := func(settings ...string) string {
		return harness.MachineModel + appHCL("web", webCharm, settings...) + appHCL("idle", dbCharm, "units = 0") +
			wholeOutputHCL(tf, webAddress) + unitNumbersOutput
	}
	expectLive := func(count int) {
		t.Helper()
		units := tf.Juju.Units(tf.Model, "web")
		harness.Equal(t, len(units), count)
		harness.Equal(t, tf.Output("numbers"), strings.ReplaceAll(strings.Join(units, ","), "web/", ""))
	}
	tf.Apply(plan("units = 2"))
	expectLive(2)
	harness.Equal(t, tf.Attrs("juju_application.idle").Len("unit_numbers"), 0)
	oldest := tf.Juju.Units(tf.Model, "web")[0]
	tf.Apply(plan("units = 1", fmt.Sprintf("units_to_remove = [%q]", oldest)))
	expectLive(1)

	// An update that leaves the units alone leaves the numbers known, or what is made for each unit would be replaced.
	updated := tf.Plan(plan("units = 1", `config = { title = "Shop" }`)).Expect(webAddress, harness.Update)
	harness.Equal(t, updated.Changes[webAddress].After.(map[string]any)["unit_numbers"], any([]any{tf.Output("numbers")}))
	tf.Destroy()
}

func TestApplication_unitNumbersBeforePodsStart(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.SandboxControl)
	plan := func(units string) string {
		return harness.KubernetesModel + appHCL("web", `name = "web-k8s"`, "units = "+units) + wholeOutputHCL(tf, webAddress) +
			unitNumbersOutput
	}
	tf.ApplyOnly(plan("1"))
	harness.Equal(t, tf.Output("numbers"), "0")
	tf.Juju.Settle(tf.Model)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Apply(plan("3"))
	harness.Equal(t, tf.Output("numbers"), "0,1,2")
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0"})
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	tf.Juju.Settle(tf.Model)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0", "web/1", "web/2"})
	tf.ExpectEmptyPlan()
}

func TestApplication_localCharmBlock(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	const address = "juju_application.this"
	tf.Juju.AddModel(tf.Model)
	base := "ubuntu@24.04" // the charm's first
	if tf.Juju.HasRealAgents() {
		base = "ubuntu@22.04"
		tf.Must(modelconfig.NewClient(tf.Juju.Conn(tf.Model)).ModelSet(map[string]any{"default-base": base}))
	}
	plan := func(blocks ...string) string {
		return inModelHCL("juju_application", "this", append(blocks, "units = 0")...) + wholeOutputHCL(tf, address) +
			`output "hash" { value = juju_application.this.local_charm[0].path_hash }`
	}
	expectDeployed := func(greeting string) {
		t.Helper()
		harness.Equal(t, tf.Juju.Config(tf.Model, "greeter")["greeting"], greeting)
		harness.Equal(t, tf.Output("hash"), fmt.Sprintf("%x", sha256.Sum256([]byte(tf.ReadFile("greeter.charm")))))
		tf.ExpectAttr(address, "local_charm.0.base", base)
	}
	const ours, theirs = `charm { path = "greeter.charm" }`, "local_charm {\nname = \"greeter\"\npath = \"greeter.charm\"\n}"
	packCharm(tf, "greeter.charm", "hello")
	tf.PlanFails(plan(ours, theirs)+inModelHCL("juju_application", "neither"), "cannot both be set").ExpectError("block is required")
	tf.Apply(plan(theirs))
	expectDeployed("hello")
	tf.Plan(plan(ours)).ExpectEmpty()

	packCharm(tf, "greeter.charm", "again")
	tf.ApplyOnly(plan(ours))
	expectDeployed("again")
	tf.Plan(plan(theirs)).ExpectEmpty()

	// Upstream stores neither a charm block nor a SHA-384.
	tf.WriteFile("terraform.tfstate", editedInstances(tf, tf.ReadFile("terraform.tfstate"), func(_ string, instance map[string]any) {
		attributes := instance["attributes"].(map[string]any)
		attributes["charm"], attributes["charm_hash"] = []any{}, nil
	}))
	tf.Plan(plan(theirs), "-refresh=false").Expect(address, harness.Update)
	tf.Plan(plan(theirs)).ExpectAll(harness.Actions{})
	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true") // Charmhub has no such charm
	tf.Plan(inModelHCL("juju_application", "this", `charm { name = "greeter" }`, "units = 0")).Expect(address, harness.Update)
	tf.Unsetenv("JUJU_SKIP_PLAN_CHECKS")

	packCharm(tf, "greeter.charm", "last")
	applyInPlace(tf, plan(theirs), address)
	expectDeployed("last")
	tf.Destroy()
}
