package acctest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/action"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// runOnUnit runs a script as "juju exec" does, and returns the words that it printed.
func runOnUnit(t *testing.T, tf *harness.Test, unit, script string) string {
	t.Helper()
	actions := action.NewClient(tf.Juju.Conn(tf.Model))
	queued, err := actions.Run(action.RunParams{Units: []string{unit}, Commands: script})
	tf.Must(err)
	tf.Must(queued.Actions[0].Error)
	var output map[string]any
	tf.Juju.Eventually("the script to end", func() bool {
		results, err := actions.Actions([]string{queued.Actions[0].Action.ID})
		tf.Must(err)
		output = results[0].Output
		return results[0].Status == "completed"
	})
	harness.Equal[any](t, output["return-code"], 0.0)
	stdout, _ := output["stdout"].(string)
	return strings.Join(strings.Fields(stdout), " ")
}

func expectOpenPorts(t *testing.T, tf *harness.Test, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, unit := range tf.Juju.Units(tf.Model, "web") {
		got[unit] = runOnUnit(t, tf, unit, "opened-ports")
	}
	harness.Equal(t, got, want)
}

func openPortsPlan(charm string, units int, ports string) string {
	plan := fmt.Sprintf(`
		resource "juju_application" "web" {
		  model_uuid = juju_model.this.uuid
		  name       = "web"
		  units      = %d
		  charm { name = %q }
		}`, units, charm)
	if ports == "" {
		return plan
	}
	return plan + fmt.Sprintf(`
		resource "juju_open_ports" "web" {
		  model_uuid  = juju_model.this.uuid
		  application = juju_application.web.name
		  ports       = %q
		}`, ports)
}

func TestOpenPorts_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := func(units int, ports string) string { return harness.MachineModel + openPortsPlan("web", units, ports) }

	tf.ApplyOnly(plan(1, "443/TCP, 80"))
	tf.ExpectAttr("juju_open_ports.web", "ports", "80/tcp,443/tcp")
	runOnUnit(t, tf, "web/0", "open-port 22")
	tf.Plan(plan(1, "80/tcp,443/tcp")).ExpectEmpty()

	// The apply that adds a unit also opens its ports.
	tf.Apply(plan(2, "443/TCP, 80"))
	expectOpenPorts(t, tf, map[string]string{"web/0": "22/tcp 80/tcp 443/tcp", "web/1": "80/tcp 443/tcp"})

	runOnUnit(t, tf, "web/1", "close-port 443")
	drift := tf.Plan(plan(2, "443/TCP, 80")).Expect("juju_open_ports.web", harness.Update)
	harness.Contains(t, drift.Output, `"web/1" = "443/tcp"`)

	// The new range overlaps a port that is open, and one unit still has the port that is dropped.
	const wider = "icmp,70-90,53/udp"
	tf.Apply(plan(2, wider))
	expectOpenPorts(t, tf, map[string]string{"web/0": "icmp 22/tcp 70-90/tcp 53/udp", "web/1": "icmp 70-90/tcp 53/udp"})
	tf.Reimport("juju_open_ports.web", tf.Model+":web:"+wider)

	// The ports pass to another resource, whichever of the two goes first.
	tf.ApplyOnly(edited(t, plan(2, wider), `"juju_open_ports" "web"`, `"juju_open_ports" "moved"`))
	expectOpenPorts(t, tf, map[string]string{"web/0": "icmp 22/tcp 70-90/tcp 53/udp", "web/1": "icmp 70-90/tcp 53/udp"})

	tf.Run("taint", "juju_application.web").ExpectSuccess()
	tf.ApplyOnly(plan(2, wider))
	for _, unit := range harness.NotEmptyMap(t, tf.Juju.Application(tf.Model, "web").Units) {
		harness.Equal(t, unit.OpenedPorts, []string{"icmp", "70-90/tcp", "53/udp"})
	}

	units := tf.Juju.Units(tf.Model, "web")
	runOnUnit(t, tf, units[0], "open-port 22")
	tf.ApplyFails(plan(2, wider+",20-25"), "open-port failed on "+units[0], "conflicts with 22/tcp")
	tf.ApplyOnly(plan(2, ""))
	expectOpenPorts(t, tf, map[string]string{units[0]: "22/tcp", units[1]: ""})
}

func TestOpenPorts_kubernetes(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes)
	plan := func(units int, ports string) string {
		return harness.KubernetesModel + openPortsPlan("web-k8s", units, ports)
	}
	tf.Apply(plan(1, "80,443"))
	tf.PlanFails(plan(1, "80-90"), "cannot open a port range", "80-90/tcp")
	tf.Juju.Scale(tf.Model, "web", 2)
	tf.Plan(plan(2, "80,443")).Expect("juju_open_ports.web", harness.Update)
	tf.Apply(plan(3, "80,53/udp"))
	expectOpenPorts(t, tf, map[string]string{"web/0": "80/tcp 53/udp", "web/1": "80/tcp 53/udp", "web/2": "80/tcp 53/udp"})

	tf.Juju.RemoveApplication(tf.Model, "web")
	harness.Equal(t, tf.Plan(plan(3, "80,53/udp")).Actions["juju_open_ports.web"], harness.Create)
}

func TestOpenPorts_faults(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	plan := func(ports, timeout string) string {
		return fmt.Sprintf(`
			resource "juju_open_ports" "web" {
			  model       = local.model
			  application = "web"
			  ports       = %q
			  timeouts { create = %q }
			}`, ports, timeout)
	}

	tf.Front.Inject(faultproxy.Rule{Call: "Action.Run", Fault: faultproxy.Refuse("unauthorized access", "permission denied")})
	tf.ApplyFails(plan("80", "5m"), "admin access")
	tf.ExpectNotInState("juju_open_ports.web")

	// A command that timed out must not open its port later.
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.ApplyFails(plan("80", expiring), "Timed out", "web/0")
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	expectOpenPorts(t, tf, map[string]string{"web/0": ""})

	queued := silenceAfter(tf, faultproxy.Rule{Call: "Action.Run"})
	tf.StartApply(plan("81", "5m")).Await(queued).Interrupt().Wait()
	harness.Equal(t, tf.Tainted(), []string{"juju_open_ports.web"})
	expectOpenPorts(t, tf, map[string]string{"web/0": "81/tcp"})

	lost := tf.Front.Inject(faultproxy.Rule{Call: "Action.Run", Params: "open-port", Fault: faultproxy.LoseReply()})
	tf.Apply(plan("82", "5m"))
	harness.Equal(t, lost.Hits(), 1)
	expectOpenPorts(t, tf, map[string]string{"web/0": "82/tcp"})
}
