// Package stubs is "juju-sandbox stub-charms": it writes stand-ins for the charms that a plan uses, with just what the
// plan needs of them.
package stubs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"terraform-provider-juju/juju/cli"
)

const usage = `Usage: juju-sandbox stub-charms -out FOLDER [OPTION]... [FILE]...

Writes stand-ins for the charms that a plan uses, with the endpoints, options,
storage, resources, actions and bases that it needs. Give FOLDER to the sandbox
with -charms. It reads the output of "terraform show -json PLAN" from each FILE,
or else from standard input:

  juju-sandbox -- terraform plan -out=tfplan
  terraform show -json tfplan | juju-sandbox stub-charms -out stubs

Options:
  -out FOLDER         where to write a folder for each charm
  -charms PATH        charms that you have, as the sandbox takes them. They get
                      no stand-in, and the stand-ins speak their interfaces; may
                      be repeated
  -subordinate CHARM  make this charm a subordinate; may be repeated
  -force              replace files in FOLDER that differ
  -help, -version
`

type request struct {
	out                  string
	charms, subordinates []string
	force                bool
}

// Main runs the command on the arguments that follow its name, and returns the exit status.
func Main(program string, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	var r request
	c := cli.New(program, usage, stdout, stderr)
	c.Flags.StringVar(&r.out, "out", "", "")
	c.Repeatable(&r.charms, "charms")
	c.Repeatable(&r.subordinates, "subordinate")
	c.Flags.BoolVar(&r.force, "force", false, "")
	return c.Run(args, func(_ context.Context, files []string) error {
		if r.out == "" {
			return cli.UsageError{Err: errors.New("-out must name a folder")}
		}
		planned, err := readPlans(files, stdin)
		if err != nil {
			return err
		}
		inferred, err := infer(planned, r.charms, r.subordinates)
		if err != nil {
			return err
		}
		for _, warning := range inferred.warnings {
			_, _ = fmt.Fprintln(stderr, "Warning:", warning)
		}
		written, err := r.write(inferred)
		if err == nil {
			_, err = fmt.Fprintf(stdout, "Stand-ins written to %s: %d\n", r.out, written)
		}
		return err
	})
}

// write returns the number of charms. It changes nothing if that would lose somebody's edits.
func (r request) write(inferred *inference) (count int, err error) {
	files := map[string][]byte{} // nil for a file that must not exist
	for name, c := range inferred.charms {
		if c.real != nil || !c.fromStore {
			continue
		}
		count++
		documents, err := c.render(inferred.endpoints)
		if err != nil {
			return 0, err
		}
		for file, content := range documents {
			files[filepath.Join(r.out, name, file)] = content
		}
	}
	paths := slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		if present, err := os.ReadFile(path); err == nil && !r.force && !bytes.Equal(present, files[path]) {
			return 0, fmt.Errorf("%s exists, and differs from the stand-in; nothing was written. Add -force to replace it", path)
		}
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return 0, err
	}
	for _, path := range paths {
		if files[path] == nil {
			if err = os.Remove(path); os.IsNotExist(err) {
				err = nil
			}
		} else if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = os.WriteFile(path, files[path], 0o644)
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}
