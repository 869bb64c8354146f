// Command terraform-provider-juju is a Terraform provider for Juju.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"terraform-provider-juju/juju"
	"terraform-provider-juju/juju/cli"
	"terraform-provider-juju/juju/doctor"
	"terraform-provider-juju/juju/export"
	"terraform-provider-juju/juju/install"
)

const usage = `Usage: terraform-provider-juju COMMAND [options]

This is a Terraform provider for Juju. Terraform starts it by itself.
Run by hand, it has these commands:

  install   Put this provider where Terraform and OpenTofu find it
  doctor    Check the connection to the controller
  export    Write a Terraform configuration for live models or for a bundle
  version   Print the version alone
  help      Print this list, or with a command's name, that command's options

Options:
  -help     Print the help; every command takes it
  -version  Print the program's name and version; every command takes it
  -debug    Run the provider for a Terraform that is started later, as a debugger needs
`

const versionUsage = `Usage: terraform-provider-juju version

Prints the version of a release, or the commit of a build from a checkout.
`

// pluginVariable is set by every Terraform that starts a provider.
const pluginVariable = "TF_PLUGIN_MAGIC_COOKIE"

var commands = map[string]func(args []string, stdout, stderr io.Writer) int{
	"install": install.Main,
	"doctor":  doctor.Main,
	"export":  export.Main,
	"version": printVersion,
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	program := cli.New(cli.Provider, usage, stdout, stderr)
	reattach := program.Flags.Bool("debug", false, "")
	if status, done := program.Parse(args); done {
		return status
	}
	switch args = program.Flags.Args(); {
	case len(args) == 0 && (*reattach || os.Getenv(pluginVariable) != ""):
		serve(*reattach)
		return cli.ExitOK
	case len(args) == 0, args[0] == "help" && len(args) == 1:
		return program.Help()
	case args[0] == "help":
		return run([]string{args[1], "-help"}, stdout, stderr)
	case commands[args[0]] == nil:
		return program.Exit(cli.UsageError{Err: fmt.Errorf("there is no command %q", args[0])})
	}
	return commands[args[0]](args[1:], stdout, stderr)
}

func printVersion(args []string, stdout, stderr io.Writer) int {
	return cli.New(cli.Provider, versionUsage, stdout, stderr).Run(args, func(_ context.Context, args []string) error {
		if err := cli.NoArguments(args); err != nil {
			return err
		}
		_, err := fmt.Fprintln(stdout, cli.Version())
		return err
	})
}

// serve answers Terraform until it hangs up. With reattach it waits for a Terraform that is started later.
func serve(reattach bool) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // the heap is small, and nearly all of it is the garbage of requests
	}
	if level := shownLogLevel(os.Getenv); level != "" && !reattach {
		for _, variable := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_JUJU"} {
			_ = os.Setenv(variable, cmp.Or(os.Getenv(variable), level)) // at worst, more is logged
		}
	}
	if !reattach {
		go exitWithParent(os.Getppid())
	}
	plugin.Serve(&plugin.ServeOpts{GRPCProviderFunc: juju.NewServer, Debug: reattach, ProviderAddr: "juju/juju"})
}

// exitWithParent ends the provider when Terraform is killed. Nothing else would, and nobody is left to record what it does.
func exitWithParent(pid int) {
	if runtime.GOOS == "windows" { // where a process keeps its parent's ID, but may wait for any other process
		parent, err := os.FindProcess(pid)
		if err == nil {
			_, err = parent.Wait()
		}
		if err != nil {
			return
		}
	} else {
		for os.Getppid() == pid {
			time.Sleep(250 * time.Millisecond)
		}
	}
	os.Exit(1)
}

// shownLogLevel returns the level below which Terraform discards a provider's log, or "" if it keeps all.
// Left alone, the SDK writes every trace line and Terraform parses it, at a fifth of the provider's work in a plan.
func shownLogLevel(getenv func(string) string) string {
	level := strings.ToUpper(cmp.Or(getenv("TF_LOG_PROVIDER"), getenv("TF_LOG"), "OFF"))
	if slices.Contains([]string{"OFF", "ERROR", "WARN", "INFO", "DEBUG"}, level) {
		return level
	}
	return ""
}
