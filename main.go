// Command terraform-provider-juju is a Terraform provider for Juju.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"terraform-provider-juju/juju"
	"terraform-provider-juju/juju/doctor"
	"terraform-provider-juju/juju/export"
	"terraform-provider-juju/juju/install"
)

// version is set by the release build.
var version = "dev"

const usage = `Terraform starts this program by itself. By hand it can:

  terraform-provider-juju install   put itself where Terraform finds it
  terraform-provider-juju doctor    check the connection to the controller
  terraform-provider-juju export    write a configuration for live models or a bundle
  terraform-provider-juju version   print its version
  terraform-provider-juju -debug    serve a Terraform that is started later
`

func main() {
	reattach := flag.Bool("debug", false, "serve a Terraform that is started later")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	switch flag.Arg(0) {
	case "":
		serve(*reattach)
	case "install":
		os.Exit(install.Main(flag.Args()[1:], os.Stdout, os.Stderr))
	case "doctor":
		os.Exit(doctor.Main(flag.Args()[1:], os.Stdout, os.Stderr))
	case "export":
		os.Exit(export.Main(flag.Args()[1:], os.Stdout, os.Stderr))
	case "version":
		fmt.Println(version)
	default:
		fmt.Fprintf(os.Stderr, "There is no command %q.\n\n%s", flag.Arg(0), usage)
		os.Exit(2)
	}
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
