package terraform

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want an error with %q, got: %v", phrase, err)
		}
	}
}

func TestWorkspace(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a real Terraform, so it is left out by -short")
	}
	if os.Getenv("TERRAFORM") == "" {
		t.Fatal(`TERRAFORM is not set. Run the tests with "make test"`)
	}
	self, err := os.Executable()
	must(t, err)
	tool, err := NewTool(t.Context(), Options{Binary: os.Getenv("TERRAFORM"), Provider: self})
	must(t, err)
	t.Cleanup(func() { must(t, tool.Close()) })
	for name, test := range map[string]func(*testing.T, *Workspace){
		"life cycle": testLifeCycle, "inconsistency": testInconsistency, "diagnostics": testDiagnostics,
		"panic": testPanic, "interrupt": testInterrupt,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, err := tool.Bare()
			must(t, err)
			w.Setenv("TF_DISABLE_PLUGIN_TLS=1")
			test(t, w)
		})
	}
}

func writeToys(t *testing.T, w *Workspace, bodies map[string]string) {
	t.Helper()
	var hcl strings.Builder
	for name, body := range bodies {
		hcl.WriteString(`resource "juju_toy" "` + name + "\" {\n" + body + "\n}\n")
	}
	must(t, w.WriteFile("main.tf", hcl.String()))
}

func testLifeCycle(t *testing.T, w *Workspace) {
	kept := "count = 1\ntags = {}\nside { name = \"a\" }\nside { name = \"b\" }\n"
	writeToys(t, w, map[string]string{"updated": kept, "replaced": `key = "a"`, "deleted": "", "same": `tags = { a = "b" }`})
	_, err := w.Apply(t.Context())
	must(t, err)
	_, err = w.CheckEmptyPlan(t.Context())
	must(t, err)

	writeToys(t, w, map[string]string{"updated": kept + `text = "a"`, "replaced": `key = "b"`, "created": "", "same": `tags = { a = "b" }`})
	plan, err := w.Plan(t.Context())
	must(t, err)
	expect(t, plan.Actions, map[string]Action{
		"juju_toy.updated[0]": Update, "juju_toy.replaced": Replace, "juju_toy.created": Create, "juju_toy.deleted": Delete,
	})
	_, err = w.Apply(t.Context(), plan.File) // "writes" changes unplanned, but no plan sets it.
	must(t, err)
	state, err := w.State()
	must(t, err)
	updated := state.Resources["juju_toy.updated[0]"].Attributes
	expect(t, []string{updated["writes"], updated["side.#"], updated["side.1.name"]}, []string{"2", "2", "b"})
	expect(t, state.Resources["juju_toy.same"].Attributes["tags.a"], "b")
}

func testInconsistency(t *testing.T, w *Workspace) {
	writeToys(t, w, map[string]string{"plain": "count = 1\ntext = \"A\"", "nested": `side { name = "A" }`})
	_, err := w.Apply(t.Context())
	expectError(t, err, "had not planned", `juju_toy.plain[0].text: was cty.StringVal("A")`, "juju_toy.nested.side")
	_, err = w.CheckEmptyPlan(t.Context())
	expectError(t, err, "the plan is not empty")
}

func testDiagnostics(t *testing.T, w *Workspace) {
	writeToys(t, w, map[string]string{"broken": `fault = "error"`, "odd": `fault = "warning"`})
	result, err := w.Apply(t.Context())
	expectError(t, err, "exited with 1")
	if len(result.Errors) != 1 || len(result.Warnings) != 1 {
		t.Fatalf("errors %q, warnings %q: %s", result.Errors, result.Warnings, result)
	}
	failure := result.Errors[0]
	expect(t, failure.Says("Cannot make toy", strings.Repeat("a long reason ", 20)+"ends here"), true)
	expect(t, failure.Says("broken"), false)
	expect(t, result.Warnings[0].Says("Odd toy It wobbles."), true)
	state, err := w.State()
	must(t, err)
	expect(t, state.Tainted(), []string{"juju_toy.broken"})
}

func testPanic(t *testing.T, w *Workspace) {
	writeToys(t, w, map[string]string{"a": `fault = "panic"`})
	_, err := w.Run(t.Context(), "apply", "-auto-approve")
	expectError(t, err, "the provider crashed")
}

func testInterrupt(t *testing.T, w *Workspace) {
	writeToys(t, w, map[string]string{"a": `fault = "hang"`})
	process, err := w.Start(t.Context(), "apply", "-auto-approve")
	must(t, err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(w.Path("hanging")); err == nil {
			break
		}
	}
	must(t, process.Interrupt())
	result, err := process.Wait()
	must(t, err)
	expect(t, strings.Contains(result.Output, "Interrupt received"), true)
	if w.Tool.AtLeast("1.0") { // Old versions drop errors after an interrupt, and exit with 0.
		expect(t, result.ExitCode, 1)
	}
}
