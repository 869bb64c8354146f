package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"terraform-provider-juju/acctest/sandbox/command"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/scratch"
)

// serve runs a controller until a signal ends it.
func serve(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals(o)...)
	defer stop()
	watchParent(o)
	err := withController(ctx, o, func(running context.Context, dir string, _ control.Info) error {
		fmt.Printf("ready: controller %q runs as process %d; its variables are in %s\n", o.Name, os.Getpid(), filepath.Join(dir, control.EnvFile))
		select {
		case <-ctx.Done():
		case <-running.Done():
		}
		return nil
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// runCommand runs a controller for as long as the command takes, and returns the status to exit with.
func runCommand(o options) (status int, err error) {
	if status, err := command.Check(o.command[0]); err != nil {
		return status, err
	}
	// A signal ends ctx, and with it the preparations. Once the command runs, it gets the signals and decides when to end.
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, stopSignals(o)...)
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals(o)...)
	defer stop()
	watchParent(o)

	started := false
	var commandErr error
	err = withController(ctx, o, func(running context.Context, _ string, info control.Info) error {
		return withModule(ctx, o, func(variables ...string) error {
			if started = ctx.Err() == nil; started {
				status, commandErr = command.Run(running, o.command, append(environment(info), variables...), signals)
			}
			return nil
		})
	})
	switch {
	case !started && ctx.Err() != nil:
		return command.StatusOf(<-signals), nil
	case err != nil:
		return command.ExitSandboxFailed, err
	}
	return status, commandErr
}

// withModule makes "terraform test" work in a fresh checkout, by initialising the module for the time that use takes.
func withModule(ctx context.Context, o options, use func(variables ...string) error) (err error) {
	test := command.AsTerraformTest(o.command)
	switch {
	case test == nil, test.Initialised() && o.provider == "":
		return use()
	case o.provider == "":
		self, err := os.Executable()
		if err != nil {
			return err
		}
		if o.provider, err = command.ProviderIn(filepath.Dir(self)); err != nil {
			return err
		}
	}
	work, remove, err := scratch.Folder(program + "-terraform-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	variable, undo, err := test.Init(ctx, o.provider, work, os.Stderr)
	if err != nil {
		return err
	}
	defer undo()
	return use(variable)
}

// stopSignals returns the signals that end the sandbox. A hang-up is not among them under nohup, nor for a sandbox that
// is meant to outlive its shell.
func stopSignals(o options) []os.Signal {
	if signal.Ignored(syscall.SIGHUP) || len(o.command) == 0 && !o.exitWithParent {
		signal.Ignore(syscall.SIGHUP)
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// parent is read as early as can be, since an orphan gets another.
var parent = os.Getppid()

func watchParent(o options) {
	if !o.exitWithParent {
		return
	}
	go func() {
		for os.Getppid() == parent {
			time.Sleep(250 * time.Millisecond)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // a process may always signal itself
	}()
}
