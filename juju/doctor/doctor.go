// Package doctor is the subcommand that checks the connection to a controller.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"terraform-provider-juju/juju/cli"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
)

const usage = `Usage: terraform-provider-juju doctor [-controller NAME] [-timeout TIME]

Shows the settings that an empty provider block would get from the environment
and from Juju's client store, tries each of the controller's addresses, and logs in.
It reads no Terraform files and changes nothing.

  -controller NAME  a controller in the client store, like the provider's "controller"
  -timeout TIME     how long to wait for an answer, like the provider's "connection_timeout"

Exits with 0 if it can log in, 1 if it cannot, and 2 for a wrong command line.
`

// Main runs the subcommand with the arguments that follow its name, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	in := transport.Input{Origin: "the command line"}
	command := cli.New(cli.Provider, usage, stdout, stderr)
	command.Flags.StringVar(&in.Controller, "controller", "", "")
	command.Flags.StringVar(&in.ConnectionTimeout, "timeout", "", "")
	return command.Run(args, func(ctx context.Context, args []string) error {
		if err := cli.NoArguments(args); err != nil {
			return err
		}
		return examine(ctx, in, stdout)
	})
}

func examine(ctx context.Context, in transport.Input, out io.Writer) error {
	settings, err := transport.Discover(in)
	if err != nil {
		return err
	}
	printSection(out, "Settings", settingRows(settings))

	controller := client.New(settings)
	defer controller.Close()
	// No resource timeout applies here. The margin lets an unreachable controller be reported as such.
	ctx, cancel := context.WithTimeout(ctx, 2*settings.ConnectionTimeout()+2*time.Second)
	defer cancel()

	// The login comes first, since it adds the addresses that the controller advertises.
	login, err := controller.Login(ctx)
	var capabilities, models [][]string
	if err == nil {
		visible, listErr := controller.VisibleModels(ctx)
		capabilities, models = capabilityRows(ctx, controller, login, visible), modelRows(visible, listErr, login.Version.String())
	}
	if ctx.Err() == nil {
		printSection(out, "Addresses", probeRows(controller.Probe(ctx)))
	}
	if err != nil {
		return err
	}
	printSection(out, "Controller", [][]string{
		{"version", login.Version.String()},
		{"uuid", login.ControllerUUID},
		{"user", login.User},
		{"access", login.ControllerAccess},
	})
	printSection(out, "Capabilities", capabilities)
	printSection(out, "Models", models)
	return nil
}

func capabilityRows(ctx context.Context, controller *client.Client, login transport.Login, models []client.VisibleModel) [][]string {
	has, ofModel := login.Capabilities, "unknown without access to a model"
	if has[transport.SeveralControllers] {
		ofModel = "depends on the model's version"
	} else if len(models) > 0 { // one controller serves all its models alike
		if all, err := controller.CapabilitiesIn(ctx, models[0].ModelIdentity); err != nil {
			ofModel = "unknown: " + err.Error()
		} else {
			has, ofModel = all, ""
		}
	}
	var rows [][]string
	for _, feature := range transport.Features() {
		answer := "no"
		switch {
		case feature.OfModel() && ofModel != "":
			answer = ofModel
		case has[feature]:
			answer = "yes"
		}
		rows = append(rows, []string{string(feature), answer})
	}
	return rows
}

func settingRows(settings *transport.Settings) [][]string {
	var rows [][]string
	for _, s := range settings.Describe() {
		rows = append(rows, []string{s.Name, s.Value, "from " + s.Origin})
	}
	return rows
}

func probeRows(probes []transport.Probe) [][]string {
	var rows [][]string
	for _, probe := range probes {
		result := fmt.Sprintf("answers in %d ms", probe.Elapsed.Milliseconds())
		if probe.Err != nil {
			result = "fails: " + probe.Err.Error()
		}
		rows = append(rows, []string{probe.Address, result})
	}
	slices.SortFunc(rows, slices.Compare)
	return rows
}

// modelRows lists the user's access to each model, and its version if that is not the controller's. A failure is shown,
// but the login has still worked.
func modelRows(models []client.VisibleModel, err error, controllerVersion string) [][]string {
	if err != nil {
		return [][]string{{"cannot be listed: " + err.Error()}}
	}
	var rows [][]string
	for _, model := range models {
		row := []string{model.Owner + "/" + model.Name, model.UUID, cmp.Or(model.Access, "no grant")}
		if model.Version != "" && model.Version != controllerVersion {
			row = append(row, "Juju "+model.Version)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return [][]string{{"none"}}
	}
	slices.SortFunc(rows, slices.Compare)
	return rows
}

func printSection(out io.Writer, title string, rows [][]string) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, title)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
	}
	_, _ = fmt.Fprintln(table)
	_ = table.Flush()
}
