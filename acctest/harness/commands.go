package harness

import (
	"context"
	"slices"
	"strings"
	"syscall"

	"terraform-provider-juju/acctest/harness/terraform"
)

// Config makes hcl the whole configuration, less the boilerplate that the harness adds.
func (tf *Test) Config(hcl string) {
	tf.t.Helper()
	tf.WriteFile("main.tf", hcl+"\n")
}

// Init initialises the workspace again, as a configuration with modules needs.
func (tf *Test) Init(hcl string) {
	tf.t.Helper()
	tf.Config(hcl)
	tf.Must(tf.Workspace.Init(tf.commandContext()))
	tf.Must(tf.Workspace.SkipChecksums())
}

// Apply holds the provider to its promise: the apply succeeds and stores what it
// planned, and the next plan is empty. Both commands get args, except -replace.
func (tf *Test) Apply(hcl string, args ...string) *Result {
	tf.t.Helper()
	result := tf.ApplyOnly(hcl, args...)
	tf.ExpectEmptyPlan(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-replace=") })...)
	return result
}

// ApplyOnly is Apply without the plan after it: for a step that only sets the
// scene, or one that is meant to leave work undone.
func (tf *Test) ApplyOnly(hcl string, args ...string) *Result {
	tf.t.Helper()
	tf.Config(hcl)
	return tf.result(tf.Workspace.Apply(tf.commandContext(), args...))
}

// ApplyFails expects the apply to fail with an error that holds all the phrases.
func (tf *Test) ApplyFails(hcl string, phrases ...string) *Result {
	tf.t.Helper()
	tf.Config(hcl)
	return tf.Run("apply", "-auto-approve").ExpectError(phrases...)
}

// PlanFails expects the plan to fail with an error that holds all the phrases.
func (tf *Test) PlanFails(hcl string, phrases ...string) *Result {
	tf.t.Helper()
	tf.Config(hcl)
	return tf.Run("plan").ExpectError(phrases...)
}

// Plan expects the plan to succeed, and returns it.
func (tf *Test) Plan(hcl string, args ...string) *Plan {
	tf.t.Helper()
	tf.Config(hcl)
	plan, err := tf.Workspace.Plan(tf.commandContext(), args...)
	tf.Must(err)
	return &Plan{Result: tf.result(plan.Result, nil), Actions: plan.Actions, Changes: plan.Changes, File: plan.File}
}

// ExpectEmptyPlan plans the configuration as it stands, and expects no change.
func (tf *Test) ExpectEmptyPlan(args ...string) *Result {
	tf.t.Helper()
	return tf.result(tf.Workspace.CheckEmptyPlan(tf.commandContext(), args...))
}

// Run runs any command, whatever its exit code. A crash still ends the test.
func (tf *Test) Run(args ...string) *Result {
	tf.t.Helper()
	return tf.result(tf.Workspace.Run(tf.commandContext(), args...))
}

// Import imports an object into a resource of the configuration as it stands.
func (tf *Test) Import(address, id string) *Result {
	tf.t.Helper()
	return tf.Run("import", address, id).ExpectSuccess()
}

// Reimport forgets a resource, imports it by id, and expects an empty plan.
func (tf *Test) Reimport(address, id string) {
	tf.t.Helper()
	tf.Run("state", "rm", address).ExpectSuccess()
	tf.Import(address, id)
	tf.ExpectEmptyPlan()
}

// Destroy destroys everything, and checks that the controller has nothing left of what was in the state.
func (tf *Test) Destroy(args ...string) *Result {
	tf.t.Helper()
	before := tf.State()
	result := tf.result(tf.Workspace.Destroy(tf.commandContext(), args...))
	if left := tf.State().Managed(); len(left) > 0 {
		tf.t.Fatalf("after destroy the state still has %v", left)
	}
	if left := tf.Leftovers(before); len(left) > 0 {
		tf.t.Fatalf("after destroy the controller still has %v", left)
	}
	return result
}

// Leftovers returns the addresses in a state whose objects a controller still has. A type of
// resource that the harness cannot look for ends the test.
func (tf *Test) Leftovers(state *terraform.State) (addresses []string) {
	tf.t.Helper()
	for _, side := range []*Side{&tf.Side, tf.Second} {
		if side == nil {
			continue
		}
		present, _, err := side.Juju.Admin.SurveyFor(side.Account.Username, state)
		tf.Must(err)
		addresses = append(addresses, present...)
	}
	return addresses
}

func (tf *Test) result(result *terraform.Result, err error) *Result {
	tf.t.Helper()
	tf.Must(err)
	return &Result{Result: result, t: tf.t}
}

// Process is a command that runs while the test goes on.
type Process struct {
	tf      *Test
	process *terraform.Process
}

// Start starts a command on the configuration as it stands. To interrupt it at
// an exact call, inject a fault at that call first, Await its Injection.Done, and Interrupt.
func (tf *Test) Start(args ...string) *Process {
	tf.t.Helper()
	ctx, cancel := context.WithCancel(tf.commandContext())
	process, err := tf.Workspace.Start(ctx, args...)
	tf.t.Cleanup(cancel)
	tf.Must(err)
	tf.t.Cleanup(func() {
		cancel()
		_, _ = process.Wait() // A test that cares has called Wait itself.
	})
	return &Process{tf: tf, process: process}
}

// StartApply starts to apply hcl.
func (tf *Test) StartApply(hcl string, args ...string) *Process {
	tf.t.Helper()
	tf.Config(hcl)
	return tf.Start(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Await waits for an event, and ends the test if the command ends first.
func (p *Process) Await(event <-chan struct{}) *Process {
	p.tf.t.Helper()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = p.process.Wait() // Reported below.
	}()
	select {
	case <-event:
	case <-ended:
		select {
		case <-event:
		default:
			p.tf.t.Fatalf("the awaited event never came: %s", p.Wait())
		}
	}
	return p
}

// PID is Terraform's process ID, and the ID of the group that it shares with its providers.
func (p *Process) PID() int { return p.process.PID() }

// Interrupt does what Ctrl-C does.
func (p *Process) Interrupt() *Process {
	p.tf.t.Helper()
	p.tf.Must(p.process.Interrupt())
	return p
}

// InterruptTerraform signals Terraform and not its providers, as a CI runner does.
func (p *Process) InterruptTerraform() *Process {
	p.tf.t.Helper()
	p.tf.Must(syscall.Kill(p.process.PID(), syscall.SIGINT))
	return p
}

// Wait waits for the command to end, whatever its exit code.
func (p *Process) Wait() *Result {
	p.tf.t.Helper()
	return p.tf.result(p.process.Wait())
}
