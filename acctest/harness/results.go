package harness

import (
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-juju/acctest/harness/terraform"
)

// Result is what a command did, with ways to check it.
type Result struct {
	*terraform.Result
	t *testing.T
}

// ExpectSuccess expects the exit code 0.
func (r *Result) ExpectSuccess() *Result {
	r.t.Helper()
	if r.ExitCode != 0 {
		r.t.Fatal(r)
	}
	return r
}

// ExpectError expects a failure, with one error that holds all the phrases. The
// lines of the configuration that Terraform quotes do not count.
func (r *Result) ExpectError(phrases ...string) *Result {
	r.t.Helper()
	if r.ExitCode != 1 || !anySays(r.Errors, phrases) {
		r.t.Fatalf("want a failure with an error that says %q, but %s", phrases, r)
	}
	return r
}

// At expects an error or a warning to point at a line of the configuration that holds text.
func (r *Result) At(text string) *Result {
	r.t.Helper()
	points := func(d terraform.Diagnostic) bool { return strings.Contains(d.Source, terraform.Normalise(text)) }
	if !slices.ContainsFunc(slices.Concat(r.Errors, r.Warnings), points) {
		r.t.Fatalf("want a diagnostic that points at %q, but %s", text, r)
	}
	return r
}

// ExpectWarning expects one warning that holds all the phrases.
func (r *Result) ExpectWarning(phrases ...string) *Result {
	r.t.Helper()
	if !anySays(r.Warnings, phrases) {
		r.t.Fatalf("want a warning that says %q, but %s", phrases, r)
	}
	return r
}

// ExpectNoWarnings expects no warning at all.
func (r *Result) ExpectNoWarnings() *Result {
	r.t.Helper()
	if len(r.Warnings) > 0 {
		r.t.Fatalf("want no warnings, but %s", r)
	}
	return r
}

// ExpectHidden expects none of the secrets in the output or in the log. Set
// TF_LOG to TRACE first.
func (r *Result) ExpectHidden(secrets ...string) *Result {
	r.t.Helper()
	if !strings.Contains(r.Log, "[TRACE]") {
		r.t.Fatal("there is no TRACE log to look for secrets in")
	}
	for line := range strings.Lines(r.Raw + r.Log) {
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(line, secret) }) {
			r.t.Fatalf("a secret shows in: %s", line)
		}
	}
	return r
}

func anySays(diagnostics []terraform.Diagnostic, phrases []string) bool {
	return slices.ContainsFunc(diagnostics, func(d terraform.Diagnostic) bool { return d.Says(phrases...) })
}

// Action is what a plan does to a resource.
type Action = terraform.Action

// The actions of a plan.
const (
	NoOp    = terraform.NoOp
	Create  = terraform.Create
	Update  = terraform.Update
	Replace = terraform.Replace
	Delete  = terraform.Delete
)

// Actions holds actions by address.
type Actions = map[string]Action

// Plan is a plan that succeeded.
type Plan struct {
	*Result
	// Actions and Changes hold only the resources that would change.
	Actions Actions
	Changes map[string]*tfjson.Change
	// File is the saved plan, until the test plans again.
	File string
}

// Expect expects that action on that resource, and no other change.
func (p *Plan) Expect(address string, action Action) *Plan {
	p.t.Helper()
	return p.ExpectAll(Actions{address: action})
}

// ExpectAll expects those actions, and no other change.
func (p *Plan) ExpectAll(actions Actions) *Plan {
	p.t.Helper()
	want := maps.Clone(actions)
	maps.DeleteFunc(want, func(_ string, action Action) bool { return action == NoOp })
	if !maps.Equal(p.Actions, want) {
		p.t.Fatalf("want the actions %v, got %v: %s", want, p.Actions, p.Result)
	}
	return p
}

// ExpectEmpty expects no change to any resource.
func (p *Plan) ExpectEmpty() *Plan {
	p.t.Helper()
	return p.ExpectAll(nil)
}
