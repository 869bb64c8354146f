package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The trial reaches this sandbox as it would any controller: through the JUJU_* variables alone.
func TestAnExistingControllerIsLeftAsItWasFound(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a real Terraform, so it is left out by -short")
	}
	good, err := writeSynthetic(filepath.Join(t.TempDir(), "good"), "good", pairsPlan(1))
	must(t, err)
	bad, err := writeSynthetic(filepath.Join(t.TempDir(), "bad"), "bad", strings.ReplaceAll(pairsPlan(1), "port", "misspelt"))
	must(t, err)
	sandbox, err := control.Start(t.Context(), control.Options{Charms: good.charms})
	must(t, err)
	t.Cleanup(func() { must(t, sandbox.Stop()) })
	account := admin.SandboxAccount(sandbox.Info)
	for _, variable := range account.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	juju := admin.New(account)
	defer juju.Close()
	tool, err := terraform.NewTool(t.Context(), terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: os.Getenv("PROVIDER_BIN")})
	must(t, err)
	t.Cleanup(func() { must(t, tool.Close()) })

	run := func(s subject) (steps []string, err error) {
		trial := &trial{provider: provider{name: ours, tool: tool}}
		err = trial.run(t.Context(), s, options{existing: true})
		for _, r := range trial.results {
			steps = append(steps, r.step)
		}
		if _, lookErr := juju.Model("bench"); !errors.Is(lookErr, admin.ErrNoModel) {
			t.Errorf("after the %s configuration, looking for its model gave %v, want %v", s.name, lookErr, admin.ErrNoModel)
		}
		return steps, err
	}
	if _, err := run(bad); err == nil || !strings.Contains(err.Error(), "misspelt") {
		t.Errorf("an apply that fails gave the error %v", err)
	}
	steps, err := run(good)
	must(t, err)
	want := []string{"apply", "apply, until idle", "plan", "plan -refresh=false", "update", "destroy", "destroy, until gone"}
	if diff := cmp.Diff(want, steps); diff != "" {
		t.Errorf("the steps (-want +got):\n%s", diff)
	}
}
