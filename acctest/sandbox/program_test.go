package main_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
)

// shell prepares a script in which $SANDBOX_BIN is the sandbox. It runs in an empty folder, which is its TMPDIR too.
func shell(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "TMPDIR="+cmd.Dir)
	return cmd
}

func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	equal(t, "what is left in the temporary folder", fmt.Sprint(must(os.ReadDir(dir))), "[]")
}

// startUntilLine starts a script, and returns the first line that it prints and the rest of its output.
func startUntilLine(t *testing.T, cmd *exec.Cmd) (string, io.Reader) {
	t.Helper()
	reader, writer, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	cmd.Stdout, cmd.Stderr = writer, os.Stderr
	check(t, errors.Join(cmd.Start(), writer.Close()))
	output := bufio.NewReader(reader)
	line, err := output.ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line), output
}

// startServing starts a script that starts a sandbox with no command, and returns that sandbox's process and folder.
func startServing(t *testing.T, cmd *exec.Cmd) (pid int, dir string) {
	t.Helper()
	line, _ := startUntilLine(t, cmd)
	found := regexp.MustCompile(`^ready: .* process (\d+); its variables are in (.*)/env$`).FindStringSubmatch(line)
	if found == nil {
		t.Fatalf("the sandbox says %q, want its process and folder", line)
	}
	return must(strconv.Atoi(found[1])), found[2]
}

func awaitRemoval(t *testing.T, path string) {
	t.Helper()
	eventually(t, path+" to go", func() bool {
		_, err := os.Stat(path)
		return os.IsNotExist(err)
	})
}

func TestProgram_answersWithoutAController(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--help", 0, "Usage: juju-sandbox [OPTION]"},
		{"--version", 0, "juju-sandbox "},
		{"stub-charms --help", 0, "Usage: juju-sandbox stub-charms"},
		{"stub-charms --version", 0, "juju-sandbox "},
		{"terraform test", 2, `a command goes after "--"`},
		{"--", 2, "there is no command"},
		{"-default-cloud aws", 2, "the clouds are localhost and microk8s"},
		{"-mongod absent", 1, "mongodb=5.0.3"},
		{"-mongod absent -- true", 125, "mongodb=5.0.3"},
		{"-charms absent -- true", 125, "/absent: no such file"},
		{"-action-results absent.yaml -- true", 125, "absent.yaml: no such file"},
		{"-provider x -- true", 2, `-provider is only for "terraform test"`},
		{"-- absent", 127, `cannot find the command "absent"`},
	} {
		cmd := shell(t, `"$SANDBOX_BIN" `+c.args)
		output, _ := cmd.CombinedOutput()
		contains(t, "the output of "+c.args, string(output), c.want)
		equal(t, "the status of "+c.args, cmd.ProcessState.ExitCode(), c.status)
		expectEmpty(t, cmd.Dir)
	}
}

func TestProgram_command(t *testing.T) {
	t.Parallel()
	cmd := shell(t, `JUJU_CLIENT_ID=other JUJU_USERNAME=other exec "$SANDBOX_BIN" -- sh -c '
		trap "echo stopping; read -r word; echo \$word; exit 7" TERM
		echo "$JUJU_USERNAME ${JUJU_CLIENT_ID-unset} $JUJU_DATA"
		while :; do sleep 0.05; done'`)
	stdin := must(cmd.StdinPipe())
	line, rest := startUntilLine(t, cmd)
	contains(t, "the command's variables", line, "admin unset "+cmd.Dir)

	check(t, cmd.Process.Signal(syscall.SIGTERM))
	equal(t, "the next line", string(must(io.ReadAll(io.LimitReader(rest, int64(len("stopping\n")))))), "stopping\n")
	_, err := control.Attach(filepath.Dir(strings.TrimPrefix(line, "admin unset ")))
	check(t, err) // Terraform needs the controller in order to clean up
	must(io.WriteString(stdin, "typed\n"))
	equal(t, "the rest of the output", string(must(io.ReadAll(rest))), "typed\n")
	equal(t, "the end", fmt.Sprint(cmd.Wait()), "exit status 7")
	expectEmpty(t, cmd.Dir)
}

func TestProgram_outlivesItsShell(t *testing.T) {
	t.Parallel()
	staying, leaving := shell(t, `"$SANDBOX_BIN" & read -r _; exit 0`), shell(t, `"$SANDBOX_BIN" -exit-with-parent & read -r _; exit 0`)
	endStaying, endLeaving := must(staying.StdinPipe()), must(leaving.StdinPipe())
	pid, dir := startServing(t, staying)
	stop := sync.OnceValue(func() error { return syscall.Kill(pid, syscall.SIGTERM) })
	t.Cleanup(func() { _ = stop() })
	check(t, errors.Join(endStaying.Close(), staying.Wait(), syscall.Kill(pid, syscall.SIGHUP)))

	_, otherDir := startServing(t, leaving)
	check(t, errors.Join(endLeaving.Close(), leaving.Wait()))
	awaitRemoval(t, otherDir)

	_, err := control.Attach(dir)
	check(t, errors.Join(err, stop()))
	awaitRemoval(t, dir)
}

func TestProgram_killed(t *testing.T) {
	t.Parallel()
	cmd := shell(t, `exec "$SANDBOX_BIN"`)
	_, dir := startServing(t, cmd)
	found := regexp.MustCompile(`"pid":(\d+).*"dbPath":"([^"]+)"`).FindSubmatch(must(os.ReadFile(filepath.Join(dir, "mongod.log"))))
	check(t, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	awaitRemoval(t, dir)
	awaitRemoval(t, string(found[2]))
	eventually(t, "mongod to end", func() bool { return syscall.Kill(must(strconv.Atoi(string(found[1]))), 0) != nil })
}

func TestProgram_stubCharms(t *testing.T) {
	t.Parallel()
	tool := must(terraform.NewTool(t.Context(), terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: os.Getenv("PROVIDER_BIN")}))
	defer func() { check(t, tool.Close()) }()
	workspace := must(tool.Copy(t.Context(), "testdata/stubs"))
	check(t, workspace.SkipChecksums())

	// The store reads a charm when it is first asked for, so one sandbox serves before and after. Its default cloud is the
	// unusual one, which machines must not mind.
	cmd := shell(t, `mkdir stubs; echo 'database: {get-password: {results: {password: given}}}' >results.yaml
		exec "$SANDBOX_BIN" -exit-with-parent -charms stubs -action-results results.yaml -default-cloud microk8s`)
	_, dir := startServing(t, cmd)
	defer func() { check(t, errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait())) }()
	workspace.Setenv(must(control.Attach(dir)).Info.Env()...)

	must(workspace.Succeed(t.Context(), "plan", "-out=tfplan"))
	stub := exec.Command(os.Getenv("SANDBOX_BIN"), "stub-charms", "-out", "stubs")
	stub.Dir, stub.Stdin = cmd.Dir, strings.NewReader(must(workspace.Succeed(t.Context(), "show", "-json", "tfplan")).Raw)
	output, _ := stub.CombinedOutput()
	equal(t, "the output", string(output), "Stand-ins written to stubs: 3\n")
	// Each offer_url is unknown in the plan, and has been traced to its own offer through the module's variables.
	interfaces := regexp.MustCompile(`stub-\S+`).FindAll(must(os.ReadFile(filepath.Join(cmd.Dir, "stubs", "web-k8s", "metadata.yaml"))), -1)
	equal(t, "the interfaces of web-k8s", string(bytes.Join(interfaces, []byte(" "))), "stub-database-backups stub-database-sql")

	must(workspace.Apply(t.Context()))
	must(workspace.CheckEmptyPlan(t.Context()))
	equal(t, "the action's result", strings.TrimSpace(must(workspace.Succeed(t.Context(), "output", "-json", "password")).Raw), `"given"`)
	equal(t, "the type of a model that names no cloud",
		must(workspace.State()).Resources["module.consumer[0].juju_model.apps"].Attributes["type"], "caas")
}

// "make test-module" runs the example's workflow. This keeps the guide's copy of it the same.
func TestGuideHasTheExamplesWorkflow(t *testing.T) {
	workflow := must(os.ReadFile("../../examples/charm-module/.github/workflows/terraform.yml"))
	contains(t, "the guide", string(must(os.ReadFile("../../docs/guides/testing-modules.md"))), "```yaml\n"+string(workflow)+"```\n")
}
