// Command demo is "make demo" and "make demo-real": it takes a configuration through apply, a second
// plan and destroy, on a new sandbox or a real controller, and checks each step against the controller.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
)

type settings struct {
	dir               string
	verbose, existing bool
	variables         []string // TF_VAR_NAME=VALUE
}

func main() {
	var s settings
	flag.StringVar(&s.dir, "plan", filepath.Join("examples", "sunbeam-style"),
		"the configuration's `folder`, with its charms in a folder named charms")
	flag.BoolVar(&s.verbose, "v", false, "show all of Terraform's output")
	flag.BoolVar(&s.existing, "existing", false, "use the controller that the JUJU_* variables or Juju's CLI name, and no sandbox")
	flag.Func("var", "set a variable of the configuration, as `NAME=VALUE`", func(text string) error {
		if !strings.Contains(text, "=") {
			return errors.New("it must be NAME=VALUE")
		}
		s.variables = append(s.variables, "TF_VAR_"+text)
		return nil
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) (err error) {
	options := terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: os.Getenv("PROVIDER_BIN")}
	if options.Binary == "" || options.Provider == "" {
		return errors.New(`TERRAFORM and PROVIDER_BIN must be set, as "make demo" does`)
	}
	if s.existing {
		account, err := admin.ExistingAccount()
		if err != nil {
			return err
		}
		return demonstrate(ctx, s, options, account, account.Env())
	}
	heading("Starting a sandbox: Juju's own API server on MongoDB, with stand-in clouds and agents")
	sandbox, err := control.Start(ctx, control.Options{Charms: []string{filepath.Join(s.dir, "charms")}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sandbox.Stop()) }()
	return demonstrate(ctx, s, options, admin.SandboxAccount(sandbox.Info), sandbox.Info.Env())
}

func demonstrate(ctx context.Context, s settings, options terraform.Options, account admin.Account, env []string) (err error) {
	tool, err := terraform.NewTool(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tool.Close()) }()

	heading("Initialising a copy of %s with %s", s.dir, tool)
	workspace, err := tool.Copy(ctx, s.dir)
	if err != nil {
		return err
	}
	workspace.Setenv(env...)
	workspace.Setenv(s.variables...)
	workspace.Echo = &progress{out: os.Stdout}
	if s.verbose {
		workspace.Echo = os.Stdout
	}
	d := &demo{workspace: workspace, juju: admin.New(account)}
	defer d.juju.Close()
	for _, step := range []func(context.Context) error{d.apply, d.awaitUnits, d.planAgain, d.show, d.destroy} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

type demo struct {
	workspace *terraform.Workspace
	juju      *admin.Controller
	applied   *terraform.State
}

// made returns the attributes of each applied resource of a type.
func (d *demo) made(kind string) (all []terraform.Values) {
	for _, address := range d.applied.Addresses(func(r terraform.Resource) bool { return r.Managed && r.Type == kind }) {
		all = append(all, d.applied.Resources[address].Attributes)
	}
	return all
}

func (d *demo) apply(ctx context.Context) error {
	heading("terraform apply")
	result, err := d.workspace.Apply(ctx)
	if err != nil {
		return err
	}
	if d.applied, err = d.workspace.State(); err != nil {
		return err
	}
	present, absent, err := d.juju.Survey(d.applied)
	if err != nil {
		return err
	}
	if len(absent) > 0 {
		return fmt.Errorf("after apply the controller lacks %v", absent)
	}
	fmt.Printf("That took %v. Asked directly, the controller has all %d.\n", rounded(result), len(present))
	return nil
}

func (d *demo) planAgain(ctx context.Context) error {
	heading("terraform plan")
	result, err := d.workspace.CheckEmptyPlan(ctx)
	if err == nil {
		fmt.Printf("That took %v. The second plan is empty.\n", rounded(result))
	}
	return err
}

func (d *demo) show(context.Context) error {
	for _, model := range d.made("juju_model") {
		status, err := d.juju.Status(model["uuid"])
		if err != nil {
			return err
		}
		heading("Model %s, as the controller reports it", model["name"])
		if err := printStatus(os.Stdout, status); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) destroy(ctx context.Context) error {
	heading("terraform destroy")
	result, err := d.workspace.Destroy(ctx)
	if err != nil {
		return err
	}
	present, _, err := d.juju.Survey(d.applied)
	if err != nil {
		return err
	}
	if len(present) > 0 {
		return fmt.Errorf("after destroy the controller still has %v", present)
	}
	fmt.Printf("That took %v. Nothing of the configuration is left on the controller.\n", rounded(result))
	return nil
}

func heading(format string, args ...any) { fmt.Printf("\n==> "+format+"\n", args...) }

func rounded(result *terraform.Result) time.Duration {
	return result.Duration.Round(100 * time.Millisecond)
}
