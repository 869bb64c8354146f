package acctest

import (
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// mistake is a wrong resource, and what its error must say.
type mistake struct {
	hcl  string
	says []string
}

func expectMistakes(result *harness.Result, mistakes []mistake) {
	for _, m := range mistakes {
		result.ExpectError(m.says...)
	}
}

func planOfMistakes(mistakes []mistake) (plan string) {
	for _, m := range mistakes {
		plan += m.hcl
	}
	return plan
}

var charmMistakes = []mistake{
	{appHCL("channel", `name = "db"; channel = "15/stable"`), []string{`application "channel"`, "15/stable"}},
	{appHCL("base", `name = "db"; base = "ubuntu@18.04"`), []string{`application "base"`, "18.04"}},
	{appHCL("option", dbCharm, "config = { prot = 1 }"), []string{`application "option"`, `no option "prot"`, `did you mean "port"`}},
	{appHCL("newer", dbCharm, "config = { workers = 1 }"), []string{`application "newer"`, `no option "workers"`}},
	{appHCL("typed", dbCharm, `config = { port = "many" }`), []string{`application "typed"`, `option "port"`, "int"}},
	{appHCL("store", dbCharm, `storage_directives = { dta = "1G" }`), []string{`application "store"`, `no storage "dta"`, `"data"`}},
	{appHCL("resource", dbCharm, "resources = { scheme = 1 }"), []string{`application "resource"`, `no resource "scheme"`}},
	{appHCL("endpoint", dbCharm, `endpoint_bindings = [{ endpoint = "bd", space = "alpha" }]`), []string{`application "endpoint"`, `no endpoint "bd"`}},
	{appHCL("exposed", dbCharm, `expose { endpoints = "www" }`), []string{`application "exposed"`, `no endpoint "www"`}},
	{appHCL("space", dbCharm, `endpoint_bindings = [{ space = "alhpa" }]`), []string{`application "space"`, `no space "alhpa"`}},
	{appHCL("sub", loggerCharm, `constraints = "mem=1G"`), []string{`application "sub"`, "subordinate", "constraints cannot be set"}},
}

func TestPlanChecks_onCreateAndUpdate(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	// With the model still to be made, the checks run when Terraform plans again during apply.
	all := append([]mistake{{appHCL("charm", `name = "nonesuch"`), []string{`application "charm"`, "nonesuch"}}}, charmMistakes...)
	tf.Config(harness.MachineModel + planOfMistakes(all))
	expectMistakes(tf.Run("apply", "-auto-approve"), all)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
	expectMistakes(tf.Run("plan"), all)

	sound := harness.MachineModel + appHCL("sub", loggerCharm)
	for _, name := range []string{"channel", "base", "option", "newer", "typed", "store", "resource", "endpoint", "exposed", "space"} {
		sound += appHCL(name, dbCharm, "units = 0")
	}
	tf.ApplyOnly(sound)
	tf.PlanFails(sound+integrationHCL("typo", sideHCL("sub"), sideHCL("store")+`; endpoint = "metric"`)+offerHCL("typo", "store", `endpoint = "bd"`),
		"Cannot plan integration", `did you mean "metrics"`).ExpectError("Cannot plan offer", `no endpoint "bd"`)
	tf.Config(harness.MachineModel + planOfMistakes(charmMistakes))
	expectMistakes(tf.Run("plan"), charmMistakes)
}

func TestPlanChecks_waysPast(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.Terraform("1.3"))
	plan := harness.KubernetesModel + appHCL("web", `name = "web-k8s"`)
	wrong := harness.KubernetesModel + appHCL("web", `name = "web-k8s"`, "expose {}")
	tf.ApplyOnly(plan)
	tf.Config(wrong)
	refused := tf.Run("destroy", "-auto-approve").ExpectError("juju-external-hostname", "JUJU_SKIP_PLAN_CHECKS")
	harness.NotContains(t, refused.Output, "terraform destroy")
	tf.Destroy("-refresh=false")

	tf.ApplyOnly(plan)
	tf.Config(wrong)
	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "1")
	tf.Destroy()
}

func TestPlanChecks_withoutAnAnswer(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	charm := tf.Name("web")
	tf.Must(tf.Sandbox.PublishCharm(charmhub.Publication{Charm: charm, CopyOf: "web"}))
	plan := harness.MachineModel + appHCL("web", `name = "`+charm+`"`)
	tf.ApplyOnly(plan)

	before, err := tf.Sandbox.CharmhubRequests(charm)
	tf.Must(err)
	tf.ExpectEmptyPlan()
	after, err := tf.Sandbox.CharmhubRequests(charm)
	tf.Must(err)
	harness.Equal(t, after, before)

	tf.Front.Inject(faultproxy.Rule{Call: "Charms.ResolveCharms", Delay: 6 * time.Second}) // past the default limit
	tf.PlanFails(plan+appHCL("a", dbCharm, "config = { prot = 1 }"), `no option "prot"`)

	tf.Setenv(harness.CheckTimeoutVariable, expiring)
	silence := tf.Front.Inject(faultproxy.Rule{Call: "Charms.ResolveCharms", Times: faultproxy.Always, Fault: faultproxy.Hang()})
	tf.Plan(plan + appHCL("a", dbCharm, "config = { prot = 1 }") + appHCL("b", loggerCharm, "depends_on = [juju_application.a]")).
		ExpectAll(harness.Actions{"juju_application.a": harness.Create, "juju_application.b": harness.Create})
	harness.Equal(t, silence.Hits(), 1)
	tf.Unsetenv(harness.CheckTimeoutVariable)
	tf.PlanFails(edited(t, plan, charm, "db"), "could not be checked before the old one is destroyed")
	tf.Setenv(harness.CheckTimeoutVariable, "soon")
	tf.PlanFails(plan+appHCL("a", dbCharm), harness.CheckTimeoutVariable, `"soon" is not a positive duration`)
}
