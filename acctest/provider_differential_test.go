package acctest

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
)

var (
	differentialSeeds = flag.Int("checks.seeds", 1, "how many seeds TestDifferential runs on each kind of cloud")
	differentialFirst = flag.Uint64("checks.first", 1, "the first seed of TestDifferential")
	differentialSize  = flag.Int("checks.applications", 16, "how many applications TestDifferential makes for each seed")
)

// randomApplication is the HCL of one application, in the parts that an edit keeps and those that it draws again.
type randomApplication struct {
	charm, base, layout string
	release, settings   string
}

func (a randomApplication) hcl(name string) string {
	return appHCL(name, fmt.Sprintf("name = %q; %s; %s", a.charm, a.base, a.release), a.layout, a.settings)
}

// sometimes returns one of the choices with a chance of one in n, and otherwise "".
func sometimes(random *rand.Rand, n int, choices ...string) string {
	if random.IntN(n) > 0 {
		return ""
	}
	return choices[random.IntN(len(choices))]
}

// drawApplication mostly draws what suits the cloud and the charm, so that Juju accepts about half.
func drawApplication(random *rand.Rand, kubernetes bool) randomApplication {
	a := randomApplication{charm: "db"}
	placedOneIn := 3
	if kubernetes {
		a.charm, placedOneIn = "db-k8s", 12
	}
	a.charm = cmp.Or(sometimes(random, 2, "db", "db-k8s", "web", "web-k8s", "logger", "arm", "per-base", "needs-k8s",
		"tracks"), a.charm)
	a.base = sometimes(random, 3, `base = "ubuntu@22.04"`, `series = "jammy"`, `base = "ubuntu@24.04"`, `series = "focal"`)
	a.layout = cmp.Or(sometimes(random, placedOneIn, "machines = [local.amd]", "machines = [local.arm]", `placement = local.arm`,
		"machines = [local.amd, local.arm]", `machines = ["99"]`, `placement = "lxd:${local.amd}"`), "units = 0") +
		"\n" + sometimes(random, 5, `constraints = "arch=arm64"`, `constraints = "arch=amd64"`, `constraints = "mem=1G"`)
	// Two databases on one machine would clash over a mount point, which Juju finds only when it assigns the second unit.
	if a.charm == "db" && strings.Contains(a.layout, "local.a") && !strings.Contains(a.layout, "lxd:") {
		a.charm = "web"
	}
	return a.edited(random)
}

func (a randomApplication) edited(random *rand.Rand) randomApplication {
	rarity := 3
	if strings.HasPrefix(a.charm, "db") { // most of the choices are made for these
		rarity = 1
	}
	a.release = sometimes(random, 3, `channel = "stable"`, `channel = "latest/stable"`, `channel = "edge"`, `channel = "14/beta"`,
		`channel = "16/stable"`, `channel = "16/edge"`, `channel = "edge"; revision = 2`, `channel = "stable"; revision = 77`)
	a.settings = strings.Join([]string{
		sometimes(random, 3*rarity, "config = { port = 1 }", `config = { port = "one" }`, `config = { debug = "T" }`,
			`config = { debug = "yes" }`, `config = { legacy = "x" }`, "config = { workers = 2 }", `config = { ratio = "1e-3" }`,
			`config = { password = "coj8mulh8b41e8nv6p90" }`, `config = { password = "plain" }`,
			`config = { juju-external-hostname = "h" }`),
		sometimes(random, 3*rarity, `storage_directives = { data = "2G" }`, `storage_directives = { data = "rootfs" }`,
			`storage_directives = { data = "slow" }`, `storage_directives = { data = "2,1G" }`,
			`storage_directives = { backups = "2,1G" }`,
			`storage_directives = { backups = "3,1G" }`, `storage_directives = { disk = "loop,1,1G" }`),
		sometimes(random, 6*rarity, `endpoint_bindings = [{ endpoint = "db", space = "alpha" }]`,
			`endpoint_bindings = [{ space = "beta" }]`,
			`endpoint_bindings = [{ endpoint = "juju-info", space = "alpha" }]`,
			`endpoint_bindings = [{ endpoint = "admin", space = "alpha" }]`),
		sometimes(random, 6*rarity, "expose {}", `expose { endpoints = "db" }`, `expose { endpoints = "juju-info" }`,
			`expose { spaces = "beta" }`),
	}, "\n")
	return a
}

// TestDifferential plans random applications with the checks, and applies them without. Then it does the same for random edits.
func TestDifferential(t *testing.T) {
	t.Parallel()
	for seed := *differentialFirst; seed < *differentialFirst+uint64(*differentialSeeds); seed++ {
		t.Run(fmt.Sprint("machines/", seed), func(t *testing.T) {
			compareChecksWithJuju(t, seed, false, harness.MachineModel+referringMachineHCL("amd", `base = "ubuntu@22.04"`)+
				referringMachineHCL("arm", "base = \"ubuntu@22.04\"\nconstraints = \"arch=arm64\"")+
				"locals {\namd = juju_machine.amd.machine_id\narm = juju_machine.arm.machine_id\n}\n")
		})
		t.Run(fmt.Sprint("kubernetes/", seed), func(t *testing.T) {
			compareChecksWithJuju(t, seed, true, harness.KubernetesModel+"locals {\namd = \"0\"\narm = \"1\"\n}\n")
		})
	}
}

func compareChecksWithJuju(t *testing.T, seed uint64, kubernetes bool, scene string) {
	tf := harness.New(t, harness.SandboxCloud, harness.Kubernetes, harness.PlanWarnings)
	random := rand.New(rand.NewPCG(seed, uint64(len(scene))))
	tf.ApplyOnly(scene)
	applications := map[string]randomApplication{}
	for i := range *differentialSize {
		applications[fmt.Sprint("app", i)] = drawApplication(random, kubernetes)
	}
	refused := compareOneApply(t, tf, scene, applications)
	if len(refused) == 0 || len(refused) == len(applications) {
		t.Fatalf("Juju refused %d of %d applications, so the seed compares too little", len(refused), len(applications))
	}
	for _, name := range slices.Sorted(maps.Keys(applications)) {
		if applications[name] = applications[name].edited(random); !tf.Has("juju_application." + name) {
			delete(applications, name)
		}
	}
	compareOneApply(t, tf, scene, applications)
}

// compareOneApply returns the names of the applications that Juju refused.
func compareOneApply(t *testing.T, tf *harness.Test, plan string, applications map[string]randomApplication) (refused []string) {
	for name, application := range applications {
		plan += application.hcl(name)
	}
	tf.Config(plan)
	tf.Unsetenv("JUJU_SKIP_PLAN_CHECKS")
	checked := tf.Run("plan")
	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	applied := tf.Run("apply", "-auto-approve")
	harness.NotContains(t, applied.Output, "Cannot plan")

	for name, application := range applications {
		about := func(diagnostics []terraform.Diagnostic, phrases ...string) []terraform.Diagnostic {
			phrases = append(phrases, fmt.Sprintf("application %q in model", name))
			return slices.DeleteFunc(slices.Clone(diagnostics), func(d terraform.Diagnostic) bool { return !d.Says(phrases...) })
		}
		byChecks := about(checked.Errors)
		byJuju := append(about(applied.Errors), about(applied.Warnings, "Could not finish")...)
		switch {
		case len(byJuju) == 0 && len(byChecks) > 0:
			t.Errorf("the checks refuse what Juju accepts: %s%s", byChecks[0].Detail, application.hcl(name))
		case len(byJuju) > 0 && len(byChecks) == 0 && len(about(checked.Warnings, "is missing")) == 0:
			t.Errorf("the checks miss what Juju refuses: %s%s", byJuju[0].Detail, application.hcl(name))
		}
		if len(byJuju) > 0 {
			refused = append(refused, name)
		}
	}
	t.Logf("Juju refused %d of %d", len(refused), len(applications))
	return refused
}
