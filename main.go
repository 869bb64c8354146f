// Command terraform-provider-juju is a Terraform provider for Juju.
package main

import (
	"flag"
	"fmt"
	"os"

	"terraform-provider-juju/juju"
	"terraform-provider-juju/juju/doctor"
	"terraform-provider-juju/juju/install"
)

// version is set by the release build.
var version = "dev"

const usage = `Terraform starts this program by itself. By hand it can:

  terraform-provider-juju install   put itself where Terraform finds it
  terraform-provider-juju doctor    check the connection to the controller
  terraform-provider-juju version   print its version
  terraform-provider-juju -debug    serve a Terraform that is started later
`

func main() {
	debug := flag.Bool("debug", false, "serve a Terraform that is started later")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	switch flag.Arg(0) {
	case "":
		juju.Serve(*debug)
	case "install":
		os.Exit(install.Main(flag.Args()[1:], os.Stdout, os.Stderr))
	case "doctor":
		os.Exit(doctor.Main(flag.Args()[1:], os.Stdout, os.Stderr))
	case "version":
		fmt.Println(version)
	default:
		fmt.Fprintf(os.Stderr, "There is no command %q.\n\n%s", flag.Arg(0), usage)
		os.Exit(2)
	}
}
