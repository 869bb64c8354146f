package acctest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// codeBlock is a fenced block of a Markdown page.
type codeBlock struct{ place, language, text string }

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// codeBlocks reads a page, whose path starts at the root of the repository.
func codeBlocks(t *testing.T, page string) (blocks []codeBlock) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", page))
	if err != nil {
		t.Fatal(err)
	}
	text := string(content)
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		place := fmt.Sprintf("%s:%d", page, strings.Count(text[:at[0]], "\n")+1)
		blocks = append(blocks, codeBlock{place, text[at[2]:at[3]], text[at[4]:at[5]]})
	}
	return blocks
}

// shell is a bash that a test types commands into. A command that starts another shell passes the later ones on to it.
type shell struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

// startShell starts in a stand-in for a clone of the repository, with a home of its own. There make finds the programs
// that are under test, and so builds and fetches nothing.
func startShell(t *testing.T) *shell {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	clone := t.TempDir()
	for _, name := range []string{"Makefile", "acctest"} {
		path, err := filepath.Abs(filepath.Join("..", name))
		must(err)
		must(os.Symlink(path, filepath.Join(clone, name)))
	}
	internet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a command tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(internet.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	bash := exec.CommandContext(ctx, "bash")
	bash.Dir = clone
	bash.Env = []string{
		"HOME=" + t.TempDir(), "TMPDIR=" + os.TempDir(), "HTTPS_PROXY=" + internet.URL, "HTTP_PROXY=" + internet.URL,
		"CHECKPOINT_DISABLE=1", "TF_CLI_ARGS=-no-color", "TF_INPUT=0", "JUJU_PLAN_CHECK_TIMEOUT=2m",
	}
	for _, name := range []string{"PATH", "TERRAFORM", "MONGOD", "PROVIDER_BIN", "SANDBOX_BIN"} {
		bash.Env = append(bash.Env, name+"="+os.Getenv(name))
	}
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	input, err := bash.StdinPipe()
	must(err)
	output, err := bash.StdoutPipe()
	must(err)
	bash.Stderr = bash.Stdout
	must(bash.Start())
	t.Cleanup(func() {
		_ = input.Close() // which ends each shell in turn
		_ = bash.Wait()   // its status is that of the last command, which run has returned
	})
	return &shell{t: t, input: input, output: bufio.NewScanner(output)}
}

// run returns once the command has ended, or has started a shell that reads the next one.
func (s *shell) run(command string) (output string, succeeded bool) {
	s.t.Helper()
	const marker = "the command exited with "
	if _, err := fmt.Fprintf(s.input, "%s\necho \"%s$?\"\n", command, marker); err != nil {
		s.t.Fatalf("the shell ended before %q: %v", command, err)
	}
	for s.output.Scan() {
		line, status, ended := strings.Cut(s.output.Text(), marker)
		if ended {
			return output + line, status == "0"
		}
		output += line + "\n"
	}
	s.t.Fatalf("the shell ended during %q (%v):\n%s", command, s.output.Err(), output)
	return "", false
}

// writeFile writes a file, whose path starts at the shell's current folder.
func (s *shell) writeFile(path, content string) {
	s.t.Helper()
	if output, succeeded := s.run(fmt.Sprintf("cat >'%s' <<'END_OF_FILE'\n%sEND_OF_FILE", path, content)); !succeeded {
		s.t.Fatalf("writing %s: %s", path, output)
	}
}
