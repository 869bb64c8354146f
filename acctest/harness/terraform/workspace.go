package terraform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// interruptGrace is how long a command has to end once its context has.
const interruptGrace = 15 * time.Second

// Workspace is a working folder with an environment of its own. Nothing of the
// user's settings, Terraform's or Juju's, reaches it.
type Workspace struct {
	Tool *Tool
	// Dir holds the plan and its state, and Home stands in for the user's home.
	Dir, Home string
	// Env is the whole environment of each command.
	Env map[string]string
	// Echo, if set, receives each command's output as it comes.
	Echo io.Writer

	root     string
	commands atomic.Int64
}

func (t *Tool) newWorkspace() (*Workspace, error) {
	root, err := os.MkdirTemp(t.dir, "workspace-")
	if err != nil {
		return nil, err
	}
	w := &Workspace{Tool: t, root: root, Dir: filepath.Join(root, "plan"), Home: filepath.Join(root, "home")}
	w.Env = map[string]string{
		"PATH":               os.Getenv("PATH"),
		"TMPDIR":             os.TempDir(),
		"HOME":               w.Home,
		"CHECKPOINT_DISABLE": "1",
		"TF_CLI_CONFIG_FILE": filepath.Join(root, "terraformrc"),
		"TF_CLI_ARGS":        "-no-color",
		"TF_CLI_ARGS_init":   t.initArgs(),
		"TF_IN_AUTOMATION":   "1",
		"TF_INPUT":           "0",
		"TF_LOG":             "WARN",
		// A provider built with -race must fail its test: at WARN, Terraform drops the report.
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	}
	return w, errors.Join(os.Mkdir(w.Dir, 0o755), os.Mkdir(w.Home, 0o700), os.WriteFile(w.Env["TF_CLI_CONFIG_FILE"], nil, 0o644))
}

// Remove deletes the workspace's files.
func (w *Workspace) Remove() error { return os.RemoveAll(w.root) }

// Setenv adds variables that are given as NAME=value.
func (w *Workspace) Setenv(variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		w.Env[name] = value
	}
}

// Path returns the full path of a file in Dir.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// WriteFile writes a file in Dir, and the folders that lead to it.
func (w *Workspace) WriteFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(w.Path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(w.Path(name), []byte(content), 0o644)
}

// Run runs a command to its end. An exit code other than 0 is not an error.
func (w *Workspace) Run(ctx context.Context, args ...string) (*Result, error) {
	process, err := w.Start(ctx, args...)
	if err != nil {
		return nil, err
	}
	return process.Wait()
}

// Succeed runs a command that must exit with 0.
func (w *Workspace) Succeed(ctx context.Context, args ...string) (*Result, error) {
	result, err := w.Run(ctx, args...)
	if err == nil && result.ExitCode != 0 {
		err = errors.New(result.String())
	}
	return result, err
}

// Apply runs an apply that must succeed and store what it planned.
func (w *Workspace) Apply(ctx context.Context, args ...string) (*Result, error) {
	result, err := w.Succeed(ctx, append([]string{"apply", "-auto-approve"}, args...)...)
	if err != nil {
		return result, err
	}
	return result, w.CheckConsistency(result)
}

// Destroy runs a destroy that must succeed.
func (w *Workspace) Destroy(ctx context.Context, args ...string) (*Result, error) {
	return w.Succeed(ctx, append([]string{"destroy", "-auto-approve"}, args...)...)
}

// Process is a command that has started.
type Process struct {
	cmd  *exec.Cmd
	wait func() (*Result, error)
}

// Start starts a command, which is interrupted if ctx ends.
func (w *Workspace) Start(ctx context.Context, args ...string) (*Process, error) {
	logPath := filepath.Join(w.root, fmt.Sprintf("command-%d.log", w.commands.Add(1)))
	cmd := exec.CommandContext(ctx, w.Tool.binary, args...)
	cmd.Dir, cmd.Env = w.Dir, []string{"TF_LOG_PATH=" + logPath}
	for name, value := range w.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var output bytes.Buffer
	cmd.Stdout = &output
	if w.Echo != nil {
		cmd.Stdout = io.MultiWriter(&output, w.Echo)
	}
	cmd.Stderr = cmd.Stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p := &Process{cmd: cmd}
	cmd.Cancel, cmd.WaitDelay = p.Interrupt, interruptGrace
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.wait = sync.OnceValues(func() (*Result, error) {
		waitErr := cmd.Wait()
		result := newResult(args, cmd.ProcessState.ExitCode(), output.String(), time.Since(started))
		if ctx.Err() != nil {
			_ = p.Kill() // Usually nothing is left to kill.
			return result, fmt.Errorf("%w: %s", context.Cause(ctx), result)
		}
		if exit := new(exec.ExitError); waitErr != nil && !errors.As(waitErr, &exit) {
			return result, waitErr
		}
		return result, result.readLog(logPath)
	})
	return p, nil
}

// PID is Terraform's process ID, and the ID of the group that it shares with its providers.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Interrupt does what Ctrl-C does in a terminal.
func (p *Process) Interrupt() error { return syscall.Kill(-p.PID(), syscall.SIGINT) }

// Kill ends Terraform and its providers with no warning.
func (p *Process) Kill() error { return syscall.Kill(-p.PID(), syscall.SIGKILL) }

// Wait waits for the command's end. A crash of the provider is an error, and an
// exit code other than 0 is not. Wait may be called more than once.
func (p *Process) Wait() (*Result, error) { return p.wait() }

func (r *Result) readLog(path string) error {
	log, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.Log = string(log)
	if crashPattern.MatchString(r.Raw) {
		return fmt.Errorf("the provider crashed: %s", r)
	}
	if at := crashPattern.FindStringIndex(r.Log); at != nil {
		return fmt.Errorf("the provider crashed: %s\n%s", r, r.Log[at[0]:])
	}
	return nil
}
