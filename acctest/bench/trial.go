package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/juju/juju/api/client/application"
	coremodel "github.com/juju/juju/core/model"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const (
	applyStep   = "apply"
	updateStep  = "update"
	destroyStep = "destroy"
)

var errLeftOut = errors.New("it is left out of the results")

// trial takes one configuration through every step once.
type trial struct {
	provider
	workspace *terraform.Workspace
	// The floor has none of these three, and an existing controller has no sandbox.
	sandbox *control.Sandbox
	proxy   *faultproxy.Proxy
	juju    *admin.Controller

	applied *terraform.State
	// started is when the last command began.
	started time.Time
	results table
}

func (t *trial) run(ctx context.Context, s subject, o options) (err error) {
	if t.workspace, err = t.tool.Copy(ctx, s.dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.workspace.Remove()) }()
	t.workspace.Setenv(slices.Concat(s.variables, t.variables)...)
	delete(t.workspace.Env, "TF_LOG") // users keep no log
	if t.name == floor {
		return t.runFloor(ctx)
	}

	var account admin.Account
	if o.existing {
		if account, err = admin.ExistingAccount(); err != nil {
			return err
		}
	} else {
		if t.sandbox, err = control.Start(ctx, control.Options{Charms: s.charms}); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, t.sandbox.Stop()) }()
		account = admin.SandboxAccount(t.sandbox.Info)
	}
	t.juju = admin.New(account)
	defer t.juju.Close()
	conn, err := t.juju.Connect("") // to learn which of the addresses answers
	if err != nil {
		return err
	}
	if t.proxy, err = faultproxy.Start(faultproxy.Config{Upstream: conn.Addr().Host, UpstreamCA: account.CACert}); err != nil {
		return err
	}
	defer t.proxy.Close()
	t.proxy.SetRTT(o.rtt)
	t.workspace.Setenv(account.Through(t.proxy).Env()...)
	for _, step := range []func(context.Context) error{t.apply, t.plan, t.update, t.destroy} {
		if err = step(ctx); err != nil {
			break
		}
	}
	if err != nil && o.existing {
		return errors.Join(err, t.cleanUp(ctx))
	}
	return err
}

func (t *trial) apply(ctx context.Context) (err error) {
	if err = t.time(ctx, applyStep, "apply", "-auto-approve"); err != nil {
		return err
	}
	if t.applied, err = t.workspace.State(); err != nil {
		return err
	}
	_, absent, err := t.juju.Survey(t.applied)
	switch {
	case err != nil:
		return err
	case len(absent) > 0:
		return fmt.Errorf("after apply the controller lacks %v", absent)
	case t.sandbox == nil:
		return t.timeUntil(ctx, "apply, until idle", t.awaitIdle)
	}
	return t.settle(ctx)
}

func (t *trial) plan(ctx context.Context) error {
	if err := t.time(ctx, "plan", "plan", "-detailed-exitcode"); err != nil {
		return err
	}
	return t.time(ctx, "plan -refresh=false", "plan", "-detailed-exitcode", "-refresh=false")
}

// update changes one option behind Terraform's back and times the apply that
// puts it right, which needs no edit and so works on any configuration.
func (t *trial) update(ctx context.Context) error {
	for _, address := range t.applied.Addresses(isApplication) {
		attributes := t.applied.Resources[address].Attributes
		for _, path := range slices.Sorted(maps.Keys(attributes)) {
			if option, ok := strings.CutPrefix(path, "config."); ok && option != "%" {
				return t.updateOption(ctx, attributes, option)
			}
		}
	}
	fmt.Fprintln(os.Stderr, "The configuration sets no option, so no update is measured.")
	return nil
}

func (t *trial) updateOption(ctx context.Context, attributes terraform.Values, option string) error {
	model, err := t.juju.Model(admin.ModelOf(attributes))
	if err != nil {
		return err
	}
	conn, err := t.juju.Connect(model.UUID)
	if err != nil {
		return err
	}
	client, name := application.NewClient(conn), attributes["name"]
	read := func() (map[string]any, error) {
		results, err := client.Get(coremodel.GenerationMaster, name)
		if err != nil {
			return nil, err
		}
		details, _ := results.CharmConfig[option].(map[string]any)
		return details, nil
	}
	wanted, err := read()
	if err != nil {
		return err
	}
	if err := client.SetConfig(coremodel.GenerationMaster, name, "", map[string]string{option: otherThan(wanted["value"], wanted["default"])}); err != nil {
		return err
	}
	if err := t.settle(ctx); err != nil {
		return err
	}
	if err := t.time(ctx, updateStep, "apply", "-auto-approve"); errors.Is(err, errLeftOut) {
		return nil
	} else if err != nil {
		return err
	}
	got, err := read()
	switch {
	case err != nil || got["value"] == wanted["value"]:
		return err
	case t.name == peer:
		fmt.Fprintf(os.Stderr, "The peer's update is left out, since it did not put option %s of %s right.\n", option, name)
		t.results = t.results[:len(t.results)-1]
		return nil
	}
	return fmt.Errorf("after the update, option %s of %s is %v, not %v", option, name, got["value"], wanted["value"])
}

// otherThan returns another value of the same type. It avoids the default
// where it can, since Canonical's provider does not see a change to that.
func otherThan(value, byDefault any) string {
	if on, ok := value.(bool); ok {
		return fmt.Sprint(!on)
	}
	for n := 1; ; n++ {
		if other := fmt.Sprint(n); other != fmt.Sprint(value) && other != fmt.Sprint(byDefault) {
			return other
		}
	}
}

func (t *trial) destroy(ctx context.Context) error {
	if err := t.settle(ctx); err != nil {
		return err
	}
	if err := t.time(ctx, destroyStep, "destroy", "-auto-approve"); err != nil {
		return err
	}
	if t.sandbox == nil {
		return t.timeUntil(ctx, "destroy, until gone", t.awaitGone)
	}
	if err := t.settle(ctx); err != nil {
		return err
	}
	present, _, err := t.juju.Survey(t.applied)
	if len(present) > 0 {
		return fmt.Errorf("after destroy the controller still has %v", present)
	}
	return err
}

// settle keeps the agents' work for one step out of the next one's time.
func (t *trial) settle(ctx context.Context) error {
	if t.sandbox == nil {
		_, err := t.awaitIdle(ctx)
		return err
	}
	models, err := t.juju.Models()
	for _, model := range models {
		err = errors.Join(err, t.sandbox.Settle(model.Name))
	}
	return err
}

// time runs one command that must succeed, and records its cost.
func (t *trial) time(ctx context.Context, step string, args ...string) error {
	if t.proxy != nil {
		t.proxy.ResetCounts()
	}
	t.started = time.Now()
	process, err := t.workspace.Start(ctx, args...)
	if err != nil {
		return err
	}
	stopWatching := watchUsage(process.PID())
	result, err := process.Wait()
	used := stopWatching()
	switch {
	case err != nil:
		return err
	case result.ExitCode == terraform.ChangesPresent && t.name == peer:
		fmt.Fprintf(os.Stderr, "The peer's %s is not empty, so its update changes more than one option.\n", step)
	case step == updateStep && t.name == peer && len(result.Errors) > 0:
		// Canonical's provider cannot update on a Terraform older than 1.6.
		fmt.Fprintf(os.Stderr, "The peer's update is left out, since it failed: %s\n", result.Errors[0].Summary)
		return errLeftOut
	case result.ExitCode != 0:
		return errors.New(result.String())
	}
	var counts faultproxy.Counts
	if t.proxy != nil {
		counts = t.proxy.Counts()
	}
	if t.sandbox == nil {
		used.controller = notMeasured
	}
	t.record(row{step: step, calls: counts.Calls, figures: figures{
		result.Duration.Seconds(),
		float64(counts.TotalLogins()),
		float64(counts.TotalCalls()),
		float64(counts.BytesToController+counts.BytesFromController) / 1e3,
		float64(used.peakBytes) / 1e6,
		used.terraform, used.provider, used.controller,
	}})
	return nil
}

// record also shows the row at once, since a run can be long and may yet fail.
func (t *trial) record(r row) {
	heading, figures, _ := strings.Cut(table{r}.format("", false), "\n")
	if len(t.results) == 0 {
		fmt.Fprintln(os.Stderr, heading)
	}
	fmt.Fprint(os.Stderr, figures)
	t.results = append(t.results, r)
}
