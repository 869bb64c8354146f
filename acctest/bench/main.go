// Command bench is "make bench": it times real Terraform on a plan, against a
// new sandbox for each run, and can compare two providers or two sizes of plan.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/scratch"
)

const example = "sunbeam-style"

type options struct {
	plan, peer       string
	charms, versions []string
	sizes            []int
	rtt              time.Duration
	runs             int
	listCalls        bool
}

// subject is a plan to measure.
type subject struct {
	name, dir string
	charms    []string
	variables []string
}

// exampleVariables let Canonical's provider do the same work on the default plan as ours. It needs
// a Kubernetes model to name its credential, and rounds floats, so its second plan would not be empty.
var exampleVariables = []string{"TF_VAR_kubernetes_credential=microk8s", "TF_VAR_cpu_overcommit=4", "TF_VAR_cache_ratio=1"}

// provider is a binary to measure it with.
type provider struct {
	name string
	tool *terraform.Tool
	// peer is true for somebody else's, whose second plan need not be empty.
	peer bool
}

func main() {
	o, err := parseFlags()
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		err = run(ctx, o)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "The benchmark failed:", err)
		os.Exit(1)
	}
}

func parseFlags() (o options, err error) {
	collect := func(into *[]string) func(string) error {
		return func(value string) error {
			*into = append(*into, value)
			return nil
		}
	}
	flag.StringVar(&o.plan, "plan", "", "the plan's `folder` (default examples/sunbeam-style)")
	flag.Func("charms", "a `folder` of the plan's charms (repeatable; default the plan's folder named charms)", collect(&o.charms))
	flag.Func("size", "measure a generated plan with this `number` of resources (repeatable)", func(value string) error {
		size, err := strconv.Atoi(value)
		if err != nil || size < smallestSize {
			return fmt.Errorf("it must be a whole number of at least %d", smallestSize)
		}
		o.sizes = append(o.sizes, size)
		return nil
	})
	flag.Func("version", "a provider `version` that the plan pins (repeatable)", collect(&o.versions))
	flag.StringVar(&o.peer, "peer", "", "the `path` of another provider to compare with")
	flag.DurationVar(&o.rtt, "rtt", 20*time.Millisecond, "the round-trip time to the controller")
	flag.IntVar(&o.runs, "runs", 3, "the number of runs")
	flag.BoolVar(&o.listCalls, "calls", false, "list each step's calls by name")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case o.runs < 1:
		err = errors.New("there must be at least one run")
	case o.rtt < 0:
		err = errors.New("the round-trip time cannot be negative")
	case len(o.sizes) > 0 && (o.plan != "" || len(o.charms) > 0):
		err = errors.New("give sizes, or a plan and its charms, but not both")
	case os.Getenv("TERRAFORM") == "" || os.Getenv("PROVIDER_BIN") == "":
		err = errors.New(`TERRAFORM and PROVIDER_BIN must be set, as "make bench" does`)
	}
	return o, err
}

func run(ctx context.Context, o options) (err error) {
	dir, remove, err := scratch.Folder("juju-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	subjects, err := o.subjects(dir)
	if err != nil {
		return err
	}
	providers := []provider{{name: "ours"}}
	if o.peer != "" {
		providers = append(providers, provider{name: "peer", peer: true})
	}
	for i, binary := range []string{os.Getenv("PROVIDER_BIN"), o.peer}[:len(providers)] {
		tool, toolErr := terraform.NewTool(ctx, terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: binary, Versions: o.versions})
		if toolErr != nil {
			return toolErr
		}
		defer func() { err = errors.Join(err, tool.Close()) }()
		providers[i].tool = tool
	}

	var first table
	for i, s := range subjects {
		tables, resources, err := measure(ctx, o, s, providers)
		if err != nil {
			return err
		}
		fmt.Printf("\n%s: %d resources, %s, %v round trip, %d cores, median of %d\n",
			s.name, resources, providers[0].tool, o.rtt, runtime.NumCPU(), o.runs)
		for j, p := range providers {
			fmt.Print("\n", tables[j].format(p.name, o.listCalls))
		}
		if o.peer != "" {
			fmt.Print("\n", tables[1].formatOver(tables[0], "peer / ours"))
		}
		if i == 0 {
			first = tables[0]
		} else {
			fmt.Print("\n", tables[0].formatOver(first, fmt.Sprintf("ours, %d / %d", o.sizes[i], o.sizes[0])))
		}
	}
	return nil
}

func (o options) subjects(parent string) ([]subject, error) {
	if len(o.sizes) == 0 {
		dir := cmp.Or(o.plan, filepath.Join("examples", example))
		s := subject{name: dir, dir: dir, charms: o.charms}
		if filepath.Base(dir) == example {
			s.variables = exampleVariables
		}
		if len(s.charms) == 0 {
			s.charms = []string{filepath.Join(dir, "charms")}
		}
		for _, folder := range append([]string{dir}, s.charms...) {
			if _, err := os.ReadDir(folder); err != nil {
				return nil, fmt.Errorf("PLAN must be a folder, and CHARMS the folders of its charms: %w", err)
			}
		}
		return []subject{s}, nil
	}
	var subjects []subject
	for _, size := range o.sizes {
		s, err := writeSynthetic(filepath.Join(parent, strconv.Itoa(size)), size)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

// measure lets the providers take turns, so that a change in the machine's load falls on both.
func measure(ctx context.Context, o options, s subject, providers []provider) (medians []table, resources int, err error) {
	runs := make([][]table, len(providers))
	for n := range o.runs {
		for i, p := range providers {
			fmt.Fprintf(os.Stderr, "%s, %s, run %d of %d\n", s.name, p.name, n+1, o.runs)
			t := &trial{provider: p}
			if err := t.run(ctx, s, o.rtt); err != nil {
				return nil, 0, fmt.Errorf("%s: %w", p.name, err)
			}
			runs[i], resources = append(runs[i], t.results), len(t.applied.Managed())
		}
	}
	for _, tables := range runs {
		medians = append(medians, median(tables))
	}
	return medians, resources, nil
}
