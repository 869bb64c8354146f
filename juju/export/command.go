// Package export is the subcommand that writes a configuration for live models or for a bundle.
//
// Each source fills in the description in model.go, and one writer turns that into files.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/cli"
	"terraform-provider-juju/juju/client/transport"
)

const usage = `Usage: terraform-provider-juju export -model NAME [-model NAME]... -out DIR [options]
       terraform-provider-juju export -bundle FILE -model NAME -out DIR [options]

Writes a Terraform configuration for live models, or for a bundle. It changes nothing on
the controller, and needs no controller for a bundle. It lists on standard error whatever
the configuration leaves out.

  -model NAME       a model, as NAME or OWNER/NAME; with -bundle, the name to give the model
  -out DIR          the folder to write to, which is created if it is missing
  -force            overwrite files, and remove those of an earlier export that are not needed
  -no-imports       leave the import blocks out, so that an apply creates everything
  -import-script    write import.sh in place of the import blocks, for Terraform before 1.5

For live models:
  -controller NAME  a controller in the client store, like the provider's "controller"
  -timeout TIME     how long to wait for an answer, like the provider's "connection_timeout"

For a bundle:
  -bundle FILE      the bundle, or a folder with a bundle.yaml. The limit is 4 MiB for each file,
                    included ones too, and 64 MiB in all
  -overlay FILE     an overlay; can be repeated
  -cloud NAME       the model's cloud, as CLOUD or CLOUD/REGION
  -imports          write import blocks, for a model to which the bundle is deployed already

Exits with 0 if it wrote the files, 1 if it wrote none, and 2 for a wrong command line.
`

// importStyle says how the objects that exist get into Terraform's state.
type importStyle int

const (
	noImports importStyle = iota
	importBlocks
	importScript
)

type options struct {
	models, overlays   []string
	bundle, cloud, out string
	force              bool
	connection         transport.Input
	// These are -imports, -no-imports and -import-script.
	withBlocks, withoutImports, withScript bool
}

// Main runs the subcommand with the arguments that follow its name, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	o := options{connection: transport.Input{Origin: "the command line"}}
	command := cli.New(cli.Provider, usage, stdout, stderr)
	command.Repeatable(&o.models, "model")
	command.Repeatable(&o.overlays, "overlay")
	command.Flags.StringVar(&o.bundle, "bundle", "", "")
	command.Flags.StringVar(&o.cloud, "cloud", "", "")
	command.Flags.StringVar(&o.out, "out", "", "")
	command.Flags.BoolVar(&o.force, "force", false, "")
	command.Flags.BoolVar(&o.withBlocks, "imports", false, "")
	command.Flags.BoolVar(&o.withoutImports, "no-imports", false, "")
	command.Flags.BoolVar(&o.withScript, "import-script", false, "")
	command.Flags.StringVar(&o.connection.Controller, "controller", "", "")
	command.Flags.StringVar(&o.connection.ConnectionTimeout, "timeout", "", "")
	return command.Run(args, func(ctx context.Context, args []string) error {
		if err := cmp.Or(cli.NoArguments(args), o.check()); err != nil {
			return cli.UsageError{Err: err}
		}
		return run(ctx, o, stdout, stderr)
	})
}

// imports gives a live model import blocks unless told otherwise, and a bundle none.
func (o options) imports() importStyle {
	switch {
	case o.withScript:
		return importScript
	case o.withBlocks, !o.withoutImports && o.bundle == "":
		return importBlocks
	}
	return noImports
}

func (o options) check() error {
	switch {
	case o.withoutImports && (o.withBlocks || o.withScript), o.withBlocks && o.withScript:
		return errors.New("give only one of -imports, -no-imports and -import-script")
	case len(o.models) == 0:
		return errors.New("-model is missing")
	case o.out == "":
		return errors.New("-out is missing")
	case o.bundle == "" && (len(o.overlays) > 0 || o.cloud != ""):
		return errors.New("-overlay and -cloud go with -bundle")
	case o.bundle == "":
		return nil
	case len(o.models) > 1:
		return errors.New("a bundle goes into one model, so give -model once")
	case o.connection.Controller != "" || o.connection.ConnectionTimeout != "":
		return errors.New("a bundle is converted without a controller, so -controller and -timeout have no effect")
	}
	if cloud, _, _ := strings.Cut(o.cloud, "/"); o.cloud != "" {
		return errors.Join(canon.ModelName(o.models[0]), canon.CloudName(cloud))
	}
	return canon.ModelName(o.models[0])
}

func run(ctx context.Context, o options, stdout, stderr io.Writer) error {
	dir, err := filepath.Abs(o.out)
	if err != nil {
		return err
	}
	var left notes
	var models []*model
	if o.bundle == "" {
		models, err = readModels(ctx, o, &left, stderr)
	} else {
		models = make([]*model, 1)
		models[0], err = readBundle(o, &left)
	}
	if err != nil {
		return err
	}
	written := write(models, dir, &left)
	files := written.files(o.imports())
	if err := ctx.Err(); err != nil {
		return errors.New("interrupted; nothing was written")
	}
	if err := save(o.out, files, o.force); err != nil {
		return err
	}
	noteState(o.out, &left)
	if len(left) > 0 {
		_, _ = fmt.Fprintf(stderr, "\nWhat the configuration leaves out, or leaves to you:\n  - %s\n\n", strings.Join(left, "\n  - "))
	}
	next := map[importStyle]string{
		noImports:    "terraform init && terraform apply",
		importBlocks: "terraform init && terraform plan",
		importScript: "terraform init && sh " + importScriptFile + " && terraform plan",
	}
	_, _ = fmt.Fprintf(stdout, "Wrote %s to %s.\nNext, in that folder: %s\n",
		count(len(written.imports), "resource"), o.out, next[o.imports()])
	return nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
