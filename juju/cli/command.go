// Package cli is what the project's commands share: -help, -version, the form of an error, and the exit statuses.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
)

// Provider is the name of the provider's program.
const Provider = "terraform-provider-juju"

// The exit statuses of every command.
const (
	ExitOK     = 0
	ExitFailed = 1
	ExitUsage  = 2
)

// UsageError is a mistake in the command line. Run reports it along with the command's usage.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Command is a program, or one of its subcommands.
type Command struct {
	// Flags is where the caller declares its options. The usage describes them, so they need no text of their own.
	Flags *flag.FlagSet

	program, usage string
	showVersion    *bool
	stdout, stderr io.Writer
}

// New returns a command that has only -help and -version. The first prints usage, and the second names the program.
func New(program, usage string, stdout, stderr io.Writer) *Command {
	flags := flag.NewFlagSet(program, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return &Command{
		Flags: flags, program: program, usage: usage, showVersion: flags.Bool("version", false, ""), stdout: stdout, stderr: stderr,
	}
}

// Repeatable declares an option that may be given several times.
func (c *Command) Repeatable(values *[]string, name string) {
	c.Flags.Func(name, "", func(value string) error {
		if value == "" {
			return errors.New("it is empty")
		}
		*values = append(*values, value)
		return nil
	})
}

// Parse reads the options up to the first argument or "--", and leaves the rest in Flags.Args. If it has answered
// -help or -version, or reported a mistake, the command is done and exits with status.
func (c *Command) Parse(args []string) (status int, done bool) {
	return c.answer(c.Flags.Parse(args))
}

// Run reads options that may stand among the arguments, calls run with the arguments, and returns the exit status.
// Ctrl-C ends run's context, and a second one ends the program.
func (c *Command) Run(args []string, run func(ctx context.Context, args []string) error) int {
	var positional []string
	err := c.Flags.Parse(args)
	for ; err == nil && c.Flags.NArg() > 0; err = c.Flags.Parse(c.Flags.Args()[1:]) {
		positional = append(positional, c.Flags.Arg(0))
	}
	if err == nil && *c.showVersion && len(positional) > 0 { // "install -version 1.5.6" must not pass for an installation
		err = fmt.Errorf("-version prints the version of this program, and cannot go with %q", positional[0])
	}
	if status, done := c.answer(err); done {
		return status
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop)
	return c.Exit(run(ctx, positional))
}

func (c *Command) answer(err error) (status int, done bool) {
	wantsHelp := errors.Is(err, flag.ErrHelp)
	switch {
	case err != nil && !wantsHelp:
		return c.Exit(UsageError{err}), true
	case *c.showVersion:
		_, err := fmt.Fprintln(c.stdout, c.program, Version())
		return c.Exit(err), true
	case wantsHelp:
		return c.Help(), true
	}
	return ExitOK, false
}

// Help prints the usage, and returns the exit status.
func (c *Command) Help() int {
	_, err := io.WriteString(c.stdout, c.usage)
	return c.Exit(err)
}

// Exit reports err, if there is one, and returns the exit status for it.
func (c *Command) Exit(err error) int {
	if err == nil {
		return ExitOK
	}
	_, _ = fmt.Fprintf(c.stderr, "Error: %v\n", err)
	if !errors.As(err, new(UsageError)) {
		return ExitFailed
	}
	_, _ = fmt.Fprintf(c.stderr, "\n%s", c.usage)
	return ExitUsage
}

// NoArguments returns a UsageError if a command that takes only options was given an argument.
func NoArguments(args []string) error {
	if len(args) > 0 {
		return UsageError{fmt.Errorf("unexpected argument %q", args[0])}
	}
	return nil
}
