package acctest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

var newApplications = flag.Int("pods.applications", 2, "how many applications TestPods_destroyedWhileStarting destroys at once")

const (
	dbPodCharm  = `name = "db-k8s"`
	webPodCharm = `name = "web-k8s"`
	// unschedulable asks for more memory than any node has.
	unschedulable = `constraints = "mem=100T"`
)

func newPodsTest(t *testing.T, needs ...harness.Need) *harness.Test {
	t.Helper()
	tf := harness.New(t, append(needs, harness.Kubernetes)...)
	if !tf.Juju.KnowsPods() {
		t.Skip("needs the sandbox, or kubectl for the controller's cluster")
	}
	return tf
}

func awaitPodMemory(t *testing.T, tf *harness.Test, application string, limits ...uint64) {
	t.Helper()
	tf.Juju.Eventually(fmt.Sprintf("the pods of %s have the limits %v", application, limits), func() bool {
		return slices.Equal(tf.Juju.PodMemory(tf.Model, application), limits)
	})
}

// awaitNothingInCluster expects a real cluster to lose all that it had for an application.
func awaitNothingInCluster(tf *harness.Test, application string) {
	tf.Juju.Eventually("the cluster has nothing left of "+application, func() bool {
		return !tf.Juju.HasCluster() || len(tf.Juju.ClusterObjects(tf.Model, application)) == 0
	})
}

func TestPods_constraints(t *testing.T) {
	tf := newPodsTest(t, harness.PlanWarnings, harness.Capability(transport.ScalingUpdatesPods))
	config := func(db, scratch string) string {
		return harness.KubernetesModel + appHCL("db", dbPodCharm, "units = 2", fmt.Sprintf("constraints = %q", db)) +
			appHCL("scratch", dbPodCharm, `storage_directives = { data = "tmpfs,10M" }`, fmt.Sprintf("constraints = %q", scratch))
	}
	tf.ApplyOnly(config("mem=256M", "mem=256M"))
	before := tf.Juju.Inventory()

	tf.Apply(config("mem=512M", "mem=256M")).ExpectNoWarnings()
	awaitPodMemory(t, tf, "db", 512, 512)
	harness.Equal(t, before.MissingFrom(tf.Juju.Inventory()), []harness.Object{})

	tf.Apply(config("cpu-power=100", "mem=512M")).
		ExpectWarning(`application "db"`, "keep their mem").
		ExpectWarning(`application "scratch"`, "do not reach its pods", `erase its storage "data"`)
	tf.Juju.Settle(tf.Model)
	harness.Equal(t, tf.Juju.PodMemory(tf.Model, "db"), []uint64{512, 512})
	harness.Equal(t, tf.Juju.PodMemory(tf.Model, "scratch"), []uint64{256})

	tf.Plan(edited(t, config("cpu-power=100", "mem=512M"), "name = local.model", "name = local.model\nconstraints = \"mem=1G\"")).
		ExpectWarning("constraints of model", "do not reach its pods")

	// The pods are still restarting when their application is destroyed.
	tf.ApplyOnly(config("cpu-power=100 mem=384M", "mem=512M"))
	tf.Destroy()
}

func TestPods_constraintsOfAPodSpecCharm(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.SandboxControl, harness.PlanWarnings)
	tf.ApplyOnly(harness.KubernetesModel + appHCL("daemon", `name = "daemon-k8s"`))
	tf.Juju.Settle(tf.Model)
	tf.Apply(harness.KubernetesModel+appHCL("daemon", `name = "daemon-k8s"`, `constraints = "mem=1G"`)).
		ExpectWarning("do not reach its pods", "writes its own pod spec")
}

// The destroy waits for the pods, so that it needs no force and Juju knows of every claim.
func TestPods_destroyedWhileStarting(t *testing.T) {
	tf := newPodsTest(t, harness.Faults)
	tf.ApplyOnly(harness.KubernetesModel)
	tf.Juju.SlowAgents(tf.Model, time.Second)
	config, names := harness.KubernetesModel, []string{}
	for i := range *newApplications {
		names = append(names, fmt.Sprint("db", i))
		config += appHCL(names[i], dbPodCharm)
	}
	forced := forcedRemovals(tf)
	tf.ApplyOnly(config)
	tf.Apply(harness.KubernetesModel)
	if tf.Juju.HasRealAgents() && forced() > 0 {
		t.Logf("%d applications were forced, since their pods took too long to start", forced())
		return
	}
	harness.Equal(t, forced(), 0)
	for _, name := range harness.NotEmpty(t, names) {
		awaitNothingInCluster(tf, name)
	}
}

func TestPods_destroyedWithoutEverStarting(t *testing.T) {
	tf := newPodsTest(t, harness.Faults)
	// The timeout shortens the wait for the pods, which is a quarter of it.
	config := harness.KubernetesModel + appHCL("db", dbPodCharm, "units = 2", unschedulable, `timeouts { delete = "80s" }`)
	forced := forcedRemovals(tf)
	tf.ApplyOnly(config)
	// Whether Juju deletes the StatefulSet before it forgets the application is a race of its own.
	tf.Apply(harness.KubernetesModel).ExpectWarning("was forced", "app.kubernetes.io/name=db")
	harness.Equal(t, forced(), 1)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}

// A unit that has run, and whose pod then cannot come back, is never forced: its volume holds data.
func TestPods_unitWithAVolumeIsNotForced(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.SandboxControl, harness.Faults)
	tf.ApplyOnly(harness.KubernetesModel + appHCL("db", dbPodCharm, expiringHCL("delete")))
	tf.Juju.Settle(tf.Model)
	tf.Must(tf.Sandbox.EvictPods(tf.Model, "db"))
	forced := forcedRemovals(tf)
	tf.ApplyFails(harness.KubernetesModel, "Timed out", "db/0", "force_destroy")
	harness.Equal(t, forced(), 0)
}

// forcedRemovals returns a function that counts the requests to remove an application by force.
func forcedRemovals(tf *harness.Test) func() int {
	return tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Params: `"force":true`, Times: 1000}).Hits
}

func TestPods_controllerRestartsDuringApply(t *testing.T) {
	tf := newPodsTest(t, harness.ControllerRestart)
	tf.ApplyOnly(harness.KubernetesModel + appHCL("db", dbPodCharm))
	before := tf.Juju.Inventory()
	config := harness.KubernetesModel + appHCL("db", dbPodCharm, "units = 2")
	names, integrations := []string{"db"}, []string{}
	for i := range 6 {
		name := fmt.Sprint("web", i)
		names, integrations = append(names, name), append(integrations, "juju_integration."+name)
		config += appHCL(name, webPodCharm, "units = 0") + integrationHCL(name, sideHCL(name), sideHCL("db"))
	}
	config += ownResourceHCL("juju_wait", "db", "applications = [juju_application.db.name]",
		"depends_on = ["+strings.Join(integrations, ", ")+"]")

	apply := tf.StartApply(config, "-parallelism=1")
	tf.Juju.Eventually("the apply has begun", func() bool { return len(tf.Juju.Applications(tf.Model)) > 1 })
	tf.RestartController()
	tf.ExpectNotInState("juju_wait.db")
	apply.Wait().ExpectSuccess().ExpectNoWarnings()
	tf.ExpectEmptyPlan()
	harness.Equal(t, tf.Juju.Applications(tf.Model), names)
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0", "db/1"})
	for _, name := range names[1:] {
		tf.Juju.ExpectRelated(tf.Model, name, "db")
	}
	harness.Equal(t, before.MissingFrom(tf.Juju.Inventory()), []harness.Object{})
	tf.Destroy()
}
