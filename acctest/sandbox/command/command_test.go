package command

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func write(t *testing.T, path string, mode os.FileMode) string {
	if err := os.WriteFile(path, nil, mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	for program, want := range map[string]int{
		"sh": 0, "no-such-command": ExitNotFound, filepath.Join(dir, "absent"): ExitNotFound, write(t, filepath.Join(dir, "text"), 0o600): ExitCannotRun,
	} {
		if status, err := Check(program); status != want || (err == nil) != (want == 0) {
			t.Errorf("%s gives %d and %v, want %d", program, status, err, want)
		}
	}
}

func TestRun_status(t *testing.T) {
	for script, want := range map[string]int{"true": 0, "exit $STATUS": 7, "kill -KILL $$": 137} {
		if status, err := Run(t.Context(), []string{"sh", "-c", script}, []string{"STATUS=7"}, nil); status != want || err != nil {
			t.Errorf("%q gives %d and %v, want %d", script, status, err, want)
		}
	}
}

func TestRun_passesSignalsOn(t *testing.T) {
	// As in the sandbox, this keeps the command from inheriting an ignored interrupt, which a background job has.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	defer signal.Reset(os.Interrupt)
	sent := []os.Signal{syscall.SIGTERM}
	if !hasTerminal() {
		sent = append(sent, os.Interrupt)
	}
	for _, signal := range sent {
		signals := make(chan os.Signal, 1)
		signals <- signal
		if status, err := Run(t.Context(), []string{"sleep", "3600"}, nil, signals); status != StatusOf(signal) || err != nil {
			t.Errorf("%v gives %d and %v, want %d", signal, status, err, StatusOf(signal))
		}
	}
}

func TestAsTerraformTest(t *testing.T) {
	for line, want := range map[string]string{
		"terraform test -verbose":                           "&{terraform . []}",
		"/bin/tofu -chdir=terraform test -test-directory=t": "&{/bin/tofu terraform [-test-directory=t]}",
		"terraform test --test-directory t -verbose":        "&{terraform . [--test-directory t]}",
		"terraform":                   "<nil>",
		"terraform -chdir=test apply": "<nil>",
		"make test":                   "<nil>",
	} {
		if got := fmt.Sprint(AsTerraformTest(strings.Fields(line))); got != want {
			t.Errorf("%q is read as %s, want %s", line, got, want)
		}
	}
}

func TestProviderIn(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "terraform-provider-juju_1.0.0_linux_amd64.zip"), 0o700)
	if found, err := ProviderIn(dir); found != "" || err != nil {
		t.Errorf("a zip gives %q and %v, want nothing", found, err)
	}
	want := write(t, filepath.Join(dir, "terraform-provider-juju_v1.0.0"), 0o700)
	if found, err := ProviderIn(dir); found != want || err != nil {
		t.Errorf("one binary gives %q and %v, want %s", found, err, want)
	}
	write(t, filepath.Join(dir, "terraform-provider-juju"), 0o700)
	if _, err := ProviderIn(dir); !strings.Contains(fmt.Sprint(err), "name one with -provider") {
		t.Errorf("two binaries give %v, want advice", err)
	}
}
