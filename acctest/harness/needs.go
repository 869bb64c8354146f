package harness

import (
	"fmt"
	"os"
	"slices"

	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// What an existing controller cannot tell of itself.
const (
	restartVariable   = "ACCTEST_RESTART_CONTROLLER"
	noNestingVariable = "ACCTEST_NO_NESTED_CONTAINERS"
)

// Need is something that a test cannot run without. The sandbox meets all but
// ControllerRestart, given a recent Terraform.
type Need struct {
	kind, minimum string
	capability    transport.Capability
	persona       *faultproxy.Persona
}

var (
	// Machines needs a machine cloud, as the needs of idle machines, containers and subnets do too.
	// A test that needs neither it nor Kubernetes runs on both, with AnyModel or Juju.AddModel.
	Machines = Need{kind: "a machine cloud"}
	// Kubernetes needs a Kubernetes cloud.
	Kubernetes = Need{kind: "a Kubernetes cloud"}
	// Faults needs Test.Front. On an existing controller, tests without it
	// connect directly, and their Front is nil.
	Faults = Need{kind: "a fault proxy"}
	// SandboxControl needs the sandbox's stand-ins, through Test.Sandbox.
	SandboxControl = Need{kind: "the sandbox's agents and Charmhub"}
	// SecondController needs a second sandbox, and sets Test.Second.
	SecondController = Need{kind: "a second controller"}
	// Contention lets calls in Test.Model race as on any controller. Without it
	// a sandbox has them take turns, so that tests can predict names such as "db/0".
	Contention = Need{kind: "calls that race"}
	// Superuser needs the right to manage users, clouds and others' models.
	Superuser = Need{kind: "superuser access"}
	// ControllerRestart needs Test.RestartController. Such a test runs alone.
	ControllerRestart = Need{kind: "a real controller and a program that restarts it, in " + restartVariable}
	// NestedContainers needs machines that can start containers, as "lxd:0" asks.
	NestedContainers = Need{kind: "machines that can host containers"}
	// IdleMachines needs a Juju that puts a unit on a machine that has none, which Juju 4 never does.
	IdleMachines = Need{kind: "a Juju that puts units on idle machines"}
	// Subnets needs a machine cloud that has control.Subnets, and maybe others.
	Subnets = Need{kind: "a cloud with the sandbox's subnets"}
	// SandboxCloud needs the zones and instance types that the sandbox's cloud has, and machines with an address in each of its subnets.
	SandboxCloud = Need{kind: "the sandbox's machine cloud"}
	// Vault needs Test.StartVault, whose server only a controller on this machine can reach.
	Vault = Need{kind: "a sandbox, and Vault or OpenBao in " + vaultVariable}
	// PlanWarnings needs a Terraform that shows warnings from plan and refresh.
	PlanWarnings = Terraform("0.15")
)

// Terraform needs that version, such as "1.5", or a later one.
func Terraform(minimum string) Need {
	return Need{kind: fmt.Sprintf("Terraform %s or later", minimum), minimum: minimum}
}

// Capability needs a controller that has it.
func Capability(capability transport.Capability) Need {
	return Need{kind: "a controller that supports " + string(capability), capability: capability}
}

// Can is for a test whose steps, or whose right result, depend on a capability.
func (tf *Test) Can(capability transport.Capability) bool { return tf.capabilities[capability] }

// Persona makes a sandbox pose as another kind of server. An existing controller is taken as it is, so a test that
// passes on both shows that the persona is true to life. Such a test asks Test.Can where the right result differs.
func Persona(persona faultproxy.Persona) Need { return Need{persona: &persona} }

// Meets is for a test that does more where a need is met, and runs without it too.
func (tf *Test) Meets(need Need) bool {
	return needs{need}.lacking(tf.Workspace.Tool, tf.Juju.controller) == ""
}

// canNest reports whether an existing controller's machines can start containers.
func canNest() bool { return os.Getenv(noNestingVariable) == "" }

type needs []Need

func (n needs) include(need Need) bool { return slices.Contains(n, need) }

// lacking names the first need that is not met, if any.
func (n needs) lacking(tool *terraform.Tool, c *controller) string {
	for _, need := range n {
		switch {
		case need.minimum != "" && !tool.AtLeast(need.minimum),
			need.capability != "" && !c.capabilities[need.capability],
			(need == Machines || need == IdleMachines || need == NestedContainers) && c.machineCloud == "",
			need == Kubernetes && c.kubernetesCloud == "",
			need == ControllerRestart && (c.sandbox != nil || os.Getenv(restartVariable) == ""),
			need == NestedContainers && c.sandbox == nil && !canNest(),
			need == Vault && (c.sandbox == nil || os.Getenv(vaultVariable) == ""),
			need == IdleMachines && !c.usesIdleMachines,
			need == Subnets && !c.hasSubnets,
			need == Superuser && !c.superuser,
			(need == SandboxControl || need == SandboxCloud || need == SecondController) && c.sandbox == nil:
			return need.kind
		}
	}
	return ""
}
