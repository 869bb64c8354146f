package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/juju/cli"
)

// expectRun checks a command line's exit status, and how its output starts. Only a failure may write to standard error.
func expectRun(t *testing.T, line string, wantStatus int, wantStart string) (output string) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(strings.Fields(line), &stdout, &stderr)
	output, other := stdout.String(), stderr.String()
	if wantStatus != cli.ExitOK {
		output, other = other, output
	}
	if status != wantStatus || !strings.HasPrefix(output, wantStart) || other != "" {
		t.Errorf("%q exited with %d, want %d and %q\nstdout: %s\nstderr: %s", line, status, wantStatus, wantStart, &stdout, &stderr)
	}
	return output
}

func TestRun_listsTheCommands(t *testing.T) {
	t.Setenv(pluginVariable, "")
	for _, line := range []string{"", "help", "help help", "help --help", "--help", "-help", "-h"} {
		output := expectRun(t, line, cli.ExitOK, "Usage: terraform-provider-juju COMMAND")
		for name := range commands {
			if !strings.Contains(output, "\n  "+name+" ") {
				t.Errorf("%q does not list %s:\n%s", line, name, output)
			}
		}
	}
}

func TestRun_everyCommandHasHelpAndVersion(t *testing.T) {
	t.Setenv("HOME", t.TempDir()) // in case install runs after all
	version := "terraform-provider-juju " + cli.Version() + "\n"
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		usage := "Usage: terraform-provider-juju " + name
		for _, line := range []string{name + " --help", name + " -h", name + " argument -help", "help " + name} {
			expectRun(t, line, cli.ExitOK, usage)
		}
		expectRun(t, name+" --version", cli.ExitOK, version)
		expectRun(t, name+" -nonsense", cli.ExitUsage, "Error: flag provided but not defined: -nonsense\n\n"+usage)
	}
	expectRun(t, "--version", cli.ExitOK, version)
	expectRun(t, "help --version", cli.ExitOK, version)
	expectRun(t, "version", cli.ExitOK, cli.Version()+"\n")
}

func TestRun_wrongCommandLines(t *testing.T) {
	for line, cause := range map[string]string{
		"deploy":       `there is no command "deploy"`,
		"help deploy":  `there is no command "deploy"`,
		"-nonsense":    "flag provided but not defined: -nonsense",
		"version more": `unexpected argument "more"`,
	} {
		expectRun(t, line, cli.ExitUsage, "Error: "+cause+"\n\nUsage: ")
	}
}

func TestShownLogLevel(t *testing.T) {
	for _, c := range []struct{ all, provider, want string }{
		{"", "", "OFF"}, {"info", "", "INFO"}, {"TRACE", "", ""}, {"JSON", "", ""}, {"1", "", ""}, {"WARN", "DEBUG", "DEBUG"}, {"", "TRACE", ""},
	} {
		env := map[string]string{"TF_LOG": c.all, "TF_LOG_PROVIDER": c.provider}
		if got := shownLogLevel(func(name string) string { return env[name] }); got != c.want {
			t.Errorf("with %v the level is %q, want %q", env, got, c.want)
		}
	}
}
