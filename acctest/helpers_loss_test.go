package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
)

const (
	allowLossVariable = "JUJU_ALLOW_DATA_LOSS"
	lossPlanFile      = "loss.tfplan"
	exceedsThePlan    = "more than the plan showed"
	// unitsToComeLabel lists subordinates whose units may appear between plan and apply.
	unitsToComeLabel = "units that Juju has yet to add to"
)

// destroyWarnings needs a Terraform that lets a provider warn of what a destroy takes with it.
var destroyWarnings = harness.Terraform("1.3")

var (
	lossSummary = regexp.MustCompile(`^The plan (?:destroys|replaces|removes units of) .*model "(?:[^"/]+/)?([^"]+)"`)
	lossLine    = regexp.MustCompile(`(?m)^  (\w[^:\n]*): (.+)$`)
	lossLabels  = map[string]harness.Kind{
		"applications":                           harness.ApplicationKind,
		"units":                                  harness.UnitKind,
		"storage":                                harness.StorageKind,
		"disks":                                  harness.DiskKind,
		"disks, with those machines":             harness.DiskKind,
		"machines":                               harness.MachineKind,
		"machines, once nothing else is on them": harness.MachineKind,
		"integrations":                           harness.IntegrationKind,
		"offers":                                 harness.OfferKind,
		"consumers":                              harness.ConsumerKind,
		"secrets":                                harness.SecretKind,
		"secret grants":                          harness.GrantKind,
		unitsToComeLabel:                         unitsToComeLabel,
	}
)

// jsonDiagnostic is an error or a warning as the provider wrote it, with its lines intact.
type jsonDiagnostic struct{ Severity, Summary, Detail, Address string }

func (d jsonDiagnostic) String() string {
	return fmt.Sprintf("%s at %q: %s\n%s", d.Severity, d.Address, d.Summary, d.Detail)
}

// listed returns the objects on the labelled lines of the detail, as objects of a model.
func (d jsonDiagnostic) listed(model string) (objects []harness.Object) {
	for _, line := range lossLine.FindAllStringSubmatch(d.Detail, -1) {
		if kind, known := lossLabels[line[1]]; known {
			for name := range strings.SplitSeq(line[2], ", ") {
				objects = append(objects, harness.Object{Model: model, Kind: kind, Name: name})
			}
		}
	}
	return objects
}

// jsonResult is what a plan or an apply printed with -json. That gives a plan's actions without a "terraform show".
type jsonResult struct {
	args             []string
	actions          harness.Actions
	errors, warnings []jsonDiagnostic
}

func runWithJSON(t *testing.T, tf *harness.Test, command string, args ...string) *jsonResult {
	t.Helper()
	r := &jsonResult{args: slices.Concat([]string{command, "-json"}, args), actions: harness.Actions{}}
	result := tf.Run(r.args...)
	for line := range strings.Lines(result.Raw) {
		var message struct {
			Type       string
			Diagnostic jsonDiagnostic
			Change     struct {
				Resource struct{ Addr string }
				Action   harness.Action
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatalf("cannot decode the line %q: %v: %s", line, err, result)
		}
		switch {
		case message.Type == "planned_change":
			r.actions[message.Change.Resource.Addr] = message.Change.Action
		case message.Diagnostic.Severity == "error":
			r.errors = append(r.errors, message.Diagnostic)
		case message.Diagnostic.Severity == "warning":
			r.warnings = append(r.warnings, message.Diagnostic)
		}
	}
	if (result.ExitCode != 0) != r.failed() {
		t.Fatalf("the exit code does not fit the %d errors: %s", len(r.errors), result)
	}
	return r
}

func (r *jsonResult) failed() bool { return len(r.errors) > 0 }

func (r *jsonResult) String() string {
	lines := []string{"terraform " + strings.Join(r.args, " ")}
	if r.args[0] == "plan" {
		for _, address := range slices.Sorted(maps.Keys(r.actions)) {
			lines = append(lines, fmt.Sprintf("  %s %s", r.actions[address], address))
		}
	}
	for _, diagnostic := range slices.Concat(r.warnings, r.errors) {
		lines = append(lines, diagnostic.String())
	}
	return fmt.Sprintf("%s\n(%d warnings, %d errors)", strings.Join(lines, "\n"), len(r.warnings), len(r.errors))
}

// lossRun is one saved plan and its apply, with the controller's objects around them.
type lossRun struct {
	t  *testing.T
	tf *harness.Test

	// state is the one that the plan started from.
	state *terraform.State
	// apply is nil until the plan is applied.
	plan, apply *jsonResult
	// planned is taken just after the plan, and before and after around the apply.
	planned, before, after harness.Inventory
}

// startLossRun saves a plan, which may fail.
func startLossRun(t *testing.T, tf *harness.Test, hcl string, args ...string) *lossRun {
	t.Helper()
	tf.Config(hcl)
	r := &lossRun{t: t, tf: tf, state: tf.State()}
	r.plan = runWithJSON(t, tf, "plan", append([]string{"-out=" + lossPlanFile}, args...)...)
	r.planned = tf.Juju.Inventory()
	r.before, r.after = r.planned, r.planned
	return r
}

// meanwhile changes the controller between the plan and its apply.
func (r *lossRun) meanwhile(change func()) *lossRun {
	r.t.Helper()
	change()
	r.before = r.tf.Juju.Inventory()
	r.after = r.before
	return r
}

// applySaved applies the plan, which may fail.
func (r *lossRun) applySaved(args ...string) {
	r.t.Helper()
	r.apply = runWithJSON(r.t, r.tf, "apply", append(args, lossPlanFile)...)
	r.after = r.tf.Juju.Inventory()
}

func (r *lossRun) vanished() []harness.Object { return r.before.MissingFrom(r.after) }

func (r *lossRun) String() string {
	if r.apply == nil {
		return r.plan.String()
	}
	return fmt.Sprintf("%s\n%s\nvanished: %s", r.plan, r.apply, describeObjects(r.vanished()))
}

// named returns what the plan's warnings say goes.
func (r *lossRun) named() (objects []harness.Object) {
	for _, warning := range r.plan.warnings {
		if summary := lossSummary.FindStringSubmatch(warning.Summary); summary != nil {
			objects = append(objects, warning.listed(summary[1])...)
		}
	}
	return objects
}

// destroyed returns the objects of the resources that Terraform plans to delete or replace. What they hold is not among them.
func (r *lossRun) destroyed() (objects []harness.Object) {
	for address, action := range r.plan.actions {
		if action == harness.Delete || action == harness.Replace {
			objects = append(objects, r.objectsOf(address)...)
		}
	}
	return objects
}

// objectsOf returns the objects that a resource stood for before the plan.
func (r *lossRun) objectsOf(address string) (objects []harness.Object) {
	resource := r.state.Resources[address]
	values, model := resource.Attributes, ""
	for _, other := range r.state.Resources {
		if other.Type == "juju_model" && other.Attributes["uuid"] == values["model_uuid"] {
			model = other.Attributes["name"]
		}
	}
	add := func(kind harness.Kind, name string) {
		objects = append(objects, harness.Object{Model: model, Kind: kind, Name: name})
	}
	switch id := strings.Split(values["id"], ":"); resource.Type {
	case "juju_model":
		model = values["name"]
		add(harness.ModelKind, model)
	case "juju_application":
		add(harness.ApplicationKind, values["name"])
	case "juju_machine":
		add(harness.MachineKind, values["machine_id"])
	case "juju_offer":
		add(harness.OfferKind, values["name"])
	case "juju_integration":
		add(harness.IntegrationKind, id[1]+":"+id[2]+" "+id[3]+":"+id[4])
	case "juju_secret":
		add(harness.SecretKind, id[1])
	case "juju_access_secret":
		for _, grantee := range values.List("applications") {
			add(harness.GrantKind, id[1]+" to "+grantee)
		}
	}
	return objects
}

// covers reports whether a list has an object. Either side of a cross-model relation stands for the other.
func (r *lossRun) covers(list []harness.Object, object harness.Object) bool {
	details := r.before[object]
	return slices.ContainsFunc(list, func(other harness.Object) bool {
		side := r.planned[other]
		return other == object ||
			details.ConsumingModel != "" && side.ConsumingModel == details.ConsumingModel && side.OfferURL == details.OfferURL
	})
}

// hidden returns what vanished although Terraform did not plan to destroy it and no warning named it.
func (r *lossRun) hidden() []harness.Object {
	shown := slices.Concat(r.destroyed(), r.named())
	return slices.DeleteFunc(r.vanished(), func(object harness.Object) bool {
		_, existed := r.planned[object]
		toCome := harness.Object{Model: object.Model, Kind: unitsToComeLabel, Name: r.before[object].Application}
		return r.covers(shown, object) || object.Kind == harness.UnitKind && !existed && slices.Contains(shown, toCome)
	})
}

func describeObjects(objects []harness.Object) string {
	byModel := map[string][]string{}
	for _, object := range objects {
		byModel[object.Model] = append(byModel[object.Model], object.String())
	}
	var parts []string
	for _, model := range slices.Sorted(maps.Keys(byModel)) {
		parts = append(parts, fmt.Sprintf("%s in model %s", strings.Join(byModel[model], ", "), model))
	}
	if len(parts) == 0 {
		return "nothing"
	}
	return strings.Join(parts, "; ")
}
