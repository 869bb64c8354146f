package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

func TestDescribeBuild(t *testing.T) {
	recorded := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}, {Key: "vcs.modified", Value: modified},
		}
	}
	for want, got := range map[string]string{
		"0.2.0":                           describeBuild("0.2.0", "fedcba987654", recorded("true")),
		"dev (commit fedcba987654)":       describeBuild("", "fedcba987654", recorded("true")),
		"dev (commit 0123456789ab)":       describeBuild("", "", recorded("false")),
		"dev (commit 0123456789ab-dirty)": describeBuild("", "", recorded("true")),
		"dev (commit not recorded)":       describeBuild("", "", nil),
	} {
		if got != want {
			t.Errorf("the version is %q, want %q", got, want)
		}
	}
}

// The program is a small one in a repository of its own, so that the test knows its commit and links it quickly.
func TestVersion_isTheCommitOfACheckout(t *testing.T) {
	const program = `package main
import ("fmt"; "terraform-provider-juju/juju/cli")
func main() { fmt.Print(cli.Version()) }`
	clone, worktree, build := t.TempDir(), t.TempDir(), t.TempDir()
	tools, err := filepath.Abs("../../acctest/tools.sh")
	if err = errors.Join(err, os.CopyFS(filepath.Join(clone, "juju", "cli"), os.DirFS(".")),
		os.WriteFile(filepath.Join(clone, "go.mod"), []byte("module terraform-provider-juju\ngo 1.26\n"), 0o644),
		os.WriteFile(filepath.Join(clone, "main.go"), []byte(program), 0o644)); err != nil {
		t.Fatal(err)
	}
	run := func(dir string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "BUILD="+build, "TOOLS="+build, "GIT_CONFIG_GLOBAL="+os.DevNull)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
		return strings.TrimSpace(string(output))
	}
	run(clone, "git", "init")
	run(clone, "git", "add", ".")
	run(clone, "git", "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-m", "Start")
	run(clone, "git", "worktree", "add", "--detach", worktree)
	want, binary := "dev (commit "+run(clone, "git", "rev-parse", "HEAD")[:12]+")", filepath.Join(build, "program")

	run(worktree, tools, "build", "PROVIDER_BIN", binary, ".")
	if got := run(build, binary); got != want {
		t.Errorf("a build by make in a linked worktree reports %q, want %q", got, want)
	}
	run(clone, "go", "build", "-buildvcs=auto", "-o", binary)
	if got := run(build, binary); got != want {
		t.Errorf("a build by go in a clone reports %q, want %q", got, want)
	}
}
