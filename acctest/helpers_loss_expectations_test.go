package acctest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

var destroyAdvice = regexp.MustCompile("terraform (?:destroy|apply -destroy)[^`\n]*")

// planLoss saves a plan that must succeed.
func planLoss(t *testing.T, tf *harness.Test, hcl string, args ...string) *lossRun {
	t.Helper()
	tf.Juju.Settle(tf.Model)
	run := startLossRun(t, tf, hcl, args...)
	if run.plan.failed() {
		t.Fatalf("want a plan, but %s", run)
	}
	return run
}

// expectRefusal expects a plan to fail with an error that holds all the phrases.
func expectRefusal(t *testing.T, tf *harness.Test, hcl string, phrases []string, args ...string) {
	t.Helper()
	tf.Juju.Settle(tf.Model)
	tf.Config(hcl)
	expectJSONError(t, runWithJSON(t, tf, "plan", args...), phrases...)
}

// expectJSONError expects an error that holds all the phrases, and no advice to destroy everything.
func expectJSONError(t *testing.T, result *jsonResult, phrases ...string) {
	t.Helper()
	if !slices.ContainsFunc(result.errors, func(d jsonDiagnostic) bool { return d.says(phrases...) }) {
		t.Fatalf("want an error that says %q, but %s", phrases, result)
	}
	for _, advice := range destroyAdvice.FindAllString(result.String(), -1) {
		if !strings.Contains(advice, "-target") {
			t.Errorf("the advice %q has no -target: %s", advice, result)
		}
	}
}

func (d jsonDiagnostic) says(phrases ...string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(d.Summary+"\n"+d.Detail, phrase) })
}

// expectWarning expects exactly one of the plan's warnings to start with summary, and that one to list all the
// objects, each written like "unit db/0". It must list no other object of their kinds.
func (r *lossRun) expectWarning(summary string, objects ...string) *lossRun {
	r.t.Helper()
	found := slices.DeleteFunc(slices.Clone(r.plan.warnings), func(d jsonDiagnostic) bool {
		return !strings.HasPrefix(d.Summary, summary)
	})
	if len(found) != 1 {
		r.t.Fatalf("want one warning that starts with %q, got %d: %s", summary, len(found), r)
	}
	listed := slices.DeleteFunc(found[0].listed(""), func(listed harness.Object) bool {
		return !slices.ContainsFunc(objects, func(object string) bool { return strings.HasPrefix(object, string(listed.Kind)+" ") })
	})
	r.expectObjects("the warning lists", listed, objects)
	return r
}

func (r *lossRun) expectObjects(what string, objects []harness.Object, want []string) {
	r.t.Helper()
	var got []string
	for _, object := range objects {
		got = append(got, object.String())
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.t.Fatalf("%s %q, want %q: %s", what, got, want, r)
	}
}

// expectNothingHidden expects the plan to have shown all that the apply removed.
func (r *lossRun) expectNothingHidden() *lossRun {
	r.t.Helper()
	r.expectObjects("without showing it the apply removed", r.hidden(), nil)
	return r
}

// expectApplied expects the apply to succeed, and to remove nothing that the plan did not show.
func (r *lossRun) expectApplied(args ...string) *lossRun {
	r.t.Helper()
	if r.applySaved(args...); r.apply.failed() {
		r.t.Fatalf("want the apply to succeed, but %s", r)
	}
	return r.expectNothingHidden()
}

// expectStopped expects the apply to fail with an error that holds all the phrases, and to remove nothing.
func (r *lossRun) expectStopped(phrases ...string) {
	r.t.Helper()
	r.applySaved()
	r.expectGone()
	expectJSONError(r.t, r.apply, phrases...)
}

// expectGone expects the apply to have removed exactly those objects, each written like "unit db/0".
func (r *lossRun) expectGone(objects ...string) *lossRun {
	r.t.Helper()
	r.expectObjects("the apply removed", r.vanished(), objects)
	return r
}
