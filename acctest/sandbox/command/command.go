// Package command runs the COMMAND of "juju-sandbox -- COMMAND".
package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// The exit statuses that are not the command's own. They are those of env and timeout.
const (
	ExitSandboxFailed = 125
	ExitCannotRun     = 126
	ExitNotFound      = 127
)

// killDelay is how long a command has to end once its context has.
const killDelay = 10 * time.Second

// Check finds out whether a program can be run, so that no controller is started in vain.
func Check(program string) (status int, err error) {
	switch _, err := exec.LookPath(program); {
	case err == nil:
		return 0, nil
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return ExitNotFound, fmt.Errorf("cannot find the command %q", program)
	default:
		return ExitCannotRun, err
	}
}

// StatusOf returns the status by which a shell reports that a signal ended a command.
func StatusOf(signal os.Signal) int { return 128 + int(signal.(syscall.Signal)) }

// Run runs a command on this process's standard streams, passes signals on to it, and returns its exit status.
//
// Terraform stops cleanly at the first interrupt, and gives up at the second, so each must reach it once. A terminal sends
// Ctrl-C to the whole process group, so there this process passes no interrupt on. Elsewhere the command gets a group of
// its own, and hears only from this process.
func Run(ctx context.Context, args, env []string, signals <-chan os.Signal) (status int, err error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = killDelay
	cmd.SysProcAttr = endWithParent()
	cmd.SysProcAttr.Setpgid = !hasTerminal()
	runtime.LockOSThread() // Linux takes the thread for the parent
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return ExitCannotRun, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		// Sending fails only if the command has just ended.
		select {
		case signal := <-signals:
			if signal != os.Interrupt {
				_ = cmd.Process.Signal(signal)
			} else if cmd.SysProcAttr.Setpgid {
				_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
			}
		case err := <-exited:
			if cmd.ProcessState == nil {
				return ExitSandboxFailed, err
			}
			if ended := cmd.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
				return StatusOf(ended.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	return err == nil && terminal.Close() == nil
}
