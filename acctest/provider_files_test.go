package acctest

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestFiles_overTheLimit(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	tf.Juju.AddModel(tf.Model)
	tf.WriteFile("large", strings.Repeat("#", 4<<20+1))
	tf.Must(os.Truncate(tf.WriteFile("huge", ""), 1<<30))
	const limit = "limit of 4 MiB"
	tf.PlanFails(`
		resource "juju_kubernetes_cloud" "this" {
		  name              = local.model
		  kubernetes_config = file("large")
		}`, "kubeconfig", limit).At("kubernetes_config")
	tf.PlanFails(`
		resource "juju_cloud" "this" {
		  name            = local.model
		  type            = "maas"
		  auth_types      = ["oauth1"]
		  ca_certificates = [file("large")]
		}`, "ca_certificates", limit)
	tf.PlanFails(`provider "juju" { ca_certificate = file("large") }`+harness.MachineModel, "ca_certificate from the provider block", limit)
	tf.ApplyFails(machineHCL("this", `ssh_address = "127.0.0.1:1"`, `private_key_file = "huge"`, `public_key_file = "huge"`), "huge", limit)
}

func TestModel_refusedValuesAreHidden(t *testing.T) {
	tf := harness.New(t)
	tf.Setenv("TF_VAR_secret", "hunter2SECRET")
	model := func(label, config string) string {
		return fmt.Sprintf("resource \"juju_model\" %q {\nname = \"${local.model}-%s\"\nconfig = { %s }\n}\n", label, label, config)
	}
	const variable = "variable \"secret\" {}\n"
	tf.ApplyOnly(variable + model("old", ""))
	tf.Config(variable + model("old", "development = var.secret") + model("new", "development = var.secret") +
		model("list", `egress-subnets = "192.0.2.0/24,${var.secret}"`) + model("part", `logging-config = "<root>=${var.secret}"`))
	result := tf.Run("apply", "-auto-approve").ExpectError(`-old"`, "development").ExpectError(`-new"`, "development").
		ExpectError(`-list"`, "egress").ExpectError(`-part"`, "level")
	// The plan itself shows the value, since only Terraform 0.14 and later can mark a variable sensitive.
	for _, failure := range result.Errors {
		harness.NotContains(t, strings.ToLower(failure.Summary+failure.Detail), "hunter2")
	}
	harness.NotContains(t, strings.ToLower(result.Log), "hunter2")
}

// runsInGroup reports whether a process group has a member that has not ended.
func runsInGroup(tf *harness.Test, group int) bool {
	listing, err := exec.Command("ps", "-A", "-o", "pgid=", "-o", "stat=").Output()
	tf.Must(err)
	return regexp.MustCompile(fmt.Sprintf(`(?m)^ *%d +[^Z ]`, group)).Match(listing)
}

// It follows the steps of "When Terraform is killed" in the guide to connecting.
func TestKill_whileWaitingForAHostname(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	plan := machineHCL("this", `name = "a"`, "wait_for_hostname = true")
	added := tf.Front.Inject(faultproxy.Rule{Call: "MachineManager.AddMachines"})
	apply := tf.StartApply(plan).Await(added.Done())
	if !runsInGroup(tf, apply.PID()) {
		t.Fatal("ps does not list the running apply")
	}
	tf.Must(syscall.Kill(apply.PID(), syscall.SIGKILL))
	apply.Wait()
	tf.Juju.Eventually("the provider ends", func() bool { return !runsInGroup(tf, apply.PID()) })

	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	tf.Import("juju_machine.this", tf.Model+":0:a")
	tf.Apply(plan)
	harness.Equal(t, len(liveMachines(tf)), 1)
	harness.Equal(t, tf.Attr("juju_machine.this", "hostname"), liveMachines(tf)["0"].Hostname)
}
