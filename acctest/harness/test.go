package harness

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

const (
	// Prefix starts the name of everything that the tests make on a controller.
	Prefix = "tfacc-"
	// SecondName is the second controller's name.
	SecondName = "second"
	// CheckTimeoutVariable is set for every test, so that a busy machine skips no
	// plan check. A test whose checks go unanswered unsets it.
	CheckTimeoutVariable = "JUJU_PLAN_CHECK_TIMEOUT"
)

// AnyModel declares juju_model.this, named Test.Model, on the machine cloud or else on Kubernetes.
const AnyModel = `
resource "juju_model" "this" {
  name = local.model
  cloud { name = local.any_cloud }
}
`

// MachineModel declares juju_model.this, named Test.Model, on the machine cloud.
const MachineModel = `
resource "juju_model" "this" {
  name = local.model
  cloud { name = local.machine_cloud }
}
`

// KubernetesModel declares juju_model.this, named Test.Model, on Kubernetes.
const KubernetesModel = `
resource "juju_model" "this" {
  name = local.model
  cloud { name = local.kubernetes_cloud }
}
`

const localsFile = `locals {
  model            = %q
  any_cloud        = %q
  kubernetes_cloud = %q
}
`

// Side is one controller as a test sees it.
type Side struct {
	// Juju is the administrator's view, which no fault or counter touches.
	Juju *Juju
	// Front is this test's own way to the controller, for the provider alone.
	Front *faultproxy.Proxy
	// Sandbox is nil on an existing controller, so a test that uses it needs SandboxControl. Other tests share it.
	Sandbox *control.Sandbox
	// Account is what the provider is given.
	Account admin.Account
	// ControllerUUID identifies the controller.
	ControllerUUID string

	capabilities transport.Capabilities
}

// Test is one test's workspace and controller. Its methods end the test when
// anything is not as they expect.
type Test struct {
	Side
	// Second is nil unless the test needs SecondController.
	Second *Side
	// Model is a name of this test's own, and local.model in HCL. Models and
	// users whose names start with it are removed when the test ends.
	Model string
	// Workspace is for what the methods of Test do not cover.
	Workspace *terraform.Workspace

	t   *testing.T
	ctx context.Context
}

// New makes t a parallel acceptance test, or skips it if a need is not met.
func New(t *testing.T, wanted ...Need) *Test {
	t.Helper()
	if testing.Short() {
		t.Skip("an acceptance test, left out by -short")
	}
	if suite.ctx == nil {
		t.Fatal("the package's TestMain must call harness.Main")
	}
	if !needs(wanted).include(ControllerRestart) {
		t.Parallel()
	}
	tf := &Test{t: t, ctx: suite.ctx, Model: Prefix + strings.ToLower(rand.Text()[:8])}
	tf.Must(suite.ctx.Err())
	tool, err := suite.tool()
	tf.Must(err)
	first, err := suite.first()
	tf.Must(err)
	if lacking := needs(wanted).lacking(tool, first); lacking != "" {
		t.Skipf("needs %s", lacking)
	}
	tf.Side = tf.join(first, wanted)
	if needs(wanted).include(SecondController) {
		second, err := suite.second()
		tf.Must(err)
		tf.Second = new(tf.join(second, wanted))
	}
	tf.openWorkspace(tool)
	return tf
}

func (tf *Test) join(c *controller, wanted needs) Side {
	tf.t.Helper()
	side := Side{Juju: newJuju(tf.t, c, tf.Model), Account: c.account, ControllerUUID: c.uuid, capabilities: c.capabilities}
	side.Sandbox = c.sandbox
	if c.sandbox != nil && !wanted.include(Contention) {
		tf.Must(c.sandbox.NumberInOrder(tf.Model))
	}
	if wanted.include(Faults) || !suite.existing {
		var err error
		side.Front, err = faultproxy.Start(faultproxy.Config{Upstream: c.address, UpstreamCA: c.account.CACert})
		tf.Must(err)
		tf.t.Cleanup(side.Front.Close)
		side.Account = c.account.Through(side.Front)
	}
	for _, need := range wanted {
		if need.persona != nil && c.sandbox != nil {
			var err error
			side.Front.Pose(*need.persona)
			side.capabilities, err = c.capabilitiesOf(side.Account)
			tf.Must(err)
			side.Front.ResetCounts()
		}
	}
	return side
}

func (tf *Test) openWorkspace(tool *terraform.Tool) {
	tf.t.Helper()
	workspace, err := tool.Bare()
	tf.Must(err)
	tf.t.Cleanup(func() { tf.Must(workspace.Remove()) })
	tf.Workspace = workspace
	// Short-lived processes spend much of their time on keys and on garbage.
	workspace.Setenv("TF_DISABLE_PLUGIN_TLS=1", "GOGC=400")
	workspace.Setenv(CheckTimeoutVariable + "=2m")
	workspace.Setenv(tf.Account.Env()...)
	c := tf.Juju.controller
	locals := fmt.Sprintf(localsFile, tf.Model, c.anyCloud(), c.kubernetesCloud)
	if c.machineCloud != "" { // An empty name would mean the default cloud, and hide that a test needs Machines.
		locals += fmt.Sprintf("locals { machine_cloud = %q }\n", c.machineCloud)
	}
	tf.WriteFile("locals.tf", locals)
}

// Fork returns a second, empty workspace on the same controller, with the same
// Model and Front: another state that manages the same things.
func (tf *Test) Fork() *Test {
	tf.t.Helper()
	fork := *tf
	fork.openWorkspace(tf.Workspace.Tool)
	return &fork
}

// Name returns another name of this test's own: "${local.model}-suffix" in HCL.
func (tf *Test) Name(suffix string) string { return tf.Model + "-" + suffix }

// MachineCloud returns the name of the machine cloud: local.machine_cloud in HCL.
func (tf *Test) MachineCloud() string { return tf.Juju.controller.machineCloud }

// OtherVersion returns the version of Ubuntu that the tests' charms support besides 22.04.
func (tf *Test) OtherVersion() string {
	if tf.Juju.controller.knowsNoble {
		return "24.04"
	}
	return "20.04"
}

// OtherBase is OtherVersion as a base.
func (tf *Test) OtherBase() string { return "ubuntu@" + tf.OtherVersion() }

// Must ends the test on an error.
func (tf *Test) Must(err error) {
	tf.t.Helper()
	if err != nil {
		tf.t.Fatal(err)
	}
}

// Setenv sets a variable for this test's later commands.
func (tf *Test) Setenv(name, value string) { tf.Workspace.Env[name] = value }

// Unsetenv removes variables for this test's later commands.
func (tf *Test) Unsetenv(names ...string) {
	for _, name := range names {
		delete(tf.Workspace.Env, name)
	}
}

// ForgetController removes the variables that lead the provider to the controller.
func (tf *Test) ForgetController() {
	for _, variable := range tf.Account.Env() {
		name, _, _ := strings.Cut(variable, "=")
		tf.Unsetenv(name)
	}
}

// LoginAs makes the provider log in as another user.
func (tf *Test) LoginAs(user User) {
	tf.Account.Username, tf.Account.Password = user.Name, user.Password
	tf.Workspace.Setenv(tf.Account.Env()...)
}

// RestartController restarts the controller's agent, and returns before its API is back.
func (tf *Test) RestartController() {
	tf.t.Helper()
	if output, err := exec.CommandContext(tf.commandContext(), os.Getenv(restartVariable)).CombinedOutput(); err != nil {
		tf.t.Fatalf("restarting the controller: %v\n%s", err, output)
	}
}

// WriteFile writes a file beside the configuration, and returns its full path.
func (tf *Test) WriteFile(name, content string) string {
	tf.t.Helper()
	tf.Must(tf.Workspace.WriteFile(name, content))
	return tf.Workspace.Path(name)
}

// ReadFile reads a file beside the configuration, such as terraform.tfstate.
func (tf *Test) ReadFile(name string) string {
	tf.t.Helper()
	content, err := os.ReadFile(tf.Workspace.Path(name))
	tf.Must(err)
	return string(content)
}

// commandContext ends a command that hangs, so that its output is seen.
func (tf *Test) commandContext() context.Context {
	limit := 5 * time.Minute
	if suite.existing {
		limit = 30 * time.Minute
	}
	ctx, cancel := context.WithTimeoutCause(tf.ctx, limit, fmt.Errorf("the command took over %v", limit))
	tf.t.Cleanup(cancel)
	return ctx
}
