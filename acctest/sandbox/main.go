// Command sandbox, which a release calls juju-sandbox, runs a Juju controller on loopback: Juju's own API server and state
// on a real MongoDB, with stand-ins for the clouds, the agents and Charmhub.
//
// When it is ready it writes, in its folder, sandbox.json for package control, env for a shell and a client store in juju.
// Then it runs its command or, with none, prints a line that starts with "ready".
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"terraform-provider-juju/acctest/sandbox/command"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/stubs"
	"terraform-provider-juju/juju/cli"
)

const program = "juju-sandbox"

const usage = `Usage: juju-sandbox [OPTION]... -- COMMAND [ARGUMENT]...
       juju-sandbox [OPTION]...
       juju-sandbox stub-charms -out FOLDER [OPTION]... [FILE]...

Runs a Juju controller on loopback, with no cloud. It is Juju's own API server,
with stand-ins for the clouds, the agents and Charmhub. It needs the mongod of
MongoDB 5.0.

With a COMMAND, it runs that with the controller's variables, cleans up, and
exits with the command's status:

  juju-sandbox -charms . -- terraform test

Without one, it writes the variables to the file env in its folder, and runs
until it is interrupted or killed. stub-charms writes stand-ins for the charms
that a plan uses; see "juju-sandbox stub-charms -help".

Options:
  -charms PATH           serve a charm's repository, a packed .charm, or a
                         folder of either; may be repeated
  -default-cloud NAME    the cloud of a model that names none: localhost
                         (machines, the default) or microk8s (Kubernetes)
  -action-results FILE   a YAML file that says what actions return
  -provider PATH         the provider for "terraform test" in a folder that is
                         not initialised (default: the one beside this program)
  -mongod PATH           MongoDB's server (default: $MONGOD, or else the PATH's)
  -dir FOLDER            keep env and the logs here (default: a temporary folder)
  -exit-with-parent      stop when the process that started the sandbox ends
  -name NAME             the controller's name (default: sandbox)
  -rtt DURATION          add this to each round trip, such as 50ms
  -agent-delay DURATION  make each step of an agent take this long
  -help, -version
`

// options is a command line.
type options struct {
	control.Options
	mongod, defaultCloud, actionResults, provider string
	rtt, agentDelay                               time.Duration
	exitWithParent                                bool
	command                                       []string
}

func main() { os.Exit(dispatch(os.Args[1:])) }

func dispatch(args []string) int {
	if len(args) > 0 && args[0] == "stub-charms" {
		return stubs.Main(program, args[1:], os.Stdin, os.Stdout, os.Stderr)
	}
	var o options
	c := cli.New(program, usage, os.Stdout, os.Stderr)
	c.Repeatable(&o.Charms, "charms")
	c.Flags.StringVar(&o.defaultCloud, "default-cloud", control.MachineCloud, "")
	c.Flags.StringVar(&o.actionResults, "action-results", "", "")
	c.Flags.StringVar(&o.provider, "provider", "", "")
	c.Flags.StringVar(&o.mongod, "mongod", cmp.Or(os.Getenv("MONGOD"), "mongod"), "")
	c.Flags.StringVar(&o.Dir, "dir", "", "")
	c.Flags.BoolVar(&o.exitWithParent, "exit-with-parent", os.Getenv(control.ExitWithParentVariable) != "", "")
	c.Flags.StringVar(&o.Name, "name", "sandbox", "")
	c.Flags.DurationVar(&o.rtt, "rtt", 0, "")
	c.Flags.DurationVar(&o.agentDelay, "agent-delay", 0, "")
	if status, done := c.Parse(args); done {
		return status
	}
	o.command = c.Flags.Args()
	if err := o.check(args[:len(args)-len(o.command)]); err != nil {
		return c.Exit(cli.UsageError{Err: err})
	}
	if len(o.command) == 0 {
		return c.Exit(serve(o))
	}
	status, err := runCommand(o)
	c.Exit(err)
	return status
}

// check takes the arguments that came before the command.
func (o options) check(before []string) error {
	separated := len(before) > 0 && before[len(before)-1] == "--"
	switch {
	case !separated && len(o.command) > 0:
		return fmt.Errorf(`unexpected argument %q: a command goes after "--", and each path of charms after its own -charms`, o.command[0])
	case separated && len(o.command) == 0:
		return errors.New(`there is no command after "--"`)
	case !slices.Contains([]string{control.MachineCloud, control.KubernetesCloud}, o.defaultCloud):
		return fmt.Errorf("-default-cloud is %q, but the clouds are %s and %s", o.defaultCloud, control.MachineCloud, control.KubernetesCloud)
	case o.provider != "" && command.AsTerraformTest(o.command) == nil:
		return errors.New(`-provider is only for "terraform test" and "tofu test"; for other commands, install the provider`)
	case o.rtt < 0 || o.agentDelay < 0:
		return errors.New("-rtt and -agent-delay cannot be negative")
	}
	return nil
}
