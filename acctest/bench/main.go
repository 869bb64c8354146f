// Command bench is "make bench": it times real Terraform on a configuration, against a new sandbox for each run or
// against an existing controller. It compares our provider with one that does nothing, and with a peer if given one.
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
	"slices"
	"strconv"
	"syscall"
	"time"

	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/scratch"
)

const example = "sunbeam-style"

type options struct {
	plan, peer, floor   string
	charms, versions    []string
	sizes               []int
	rtt                 time.Duration
	pairs, runs         int
	existing, listCalls bool
}

// subject is a configuration to measure.
type subject struct {
	name, dir string
	charms    []string
	variables []string
}

// exampleVariables let Canonical's provider do the same work on the default configuration as ours. It needs
// a Kubernetes model to name its credential, and rounds floats, so its second plan would not be empty.
var exampleVariables = []string{"TF_VAR_kubernetes_credential=microk8s", "TF_VAR_cpu_overcommit=4", "TF_VAR_cache_ratio=1"}

// These name the providers. The peer is somebody else's, whose second plan need not be empty. The floor does nothing.
const (
	ours  = "ours"
	peer  = "peer"
	floor = "floor"
)

// provider is a binary to measure it with.
type provider struct {
	name, binary string
	tool         *terraform.Tool
	variables    []string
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
	flag.StringVar(&o.plan, "plan", "", "the configuration's `folder` (default examples/sunbeam-style)")
	flag.Func("charms", "a `folder` of its charms (repeatable; default its folder named charms)", collect(&o.charms))
	flag.Func("size", "measure a generated configuration with this `number` of resources (repeatable)", func(value string) error {
		size, err := strconv.Atoi(value)
		if err != nil || size < smallestSize {
			return fmt.Errorf("it must be a whole number of at least %d", smallestSize)
		}
		o.sizes = append(o.sizes, size)
		return nil
	})
	flag.IntVar(&o.pairs, "pairs", 0, "measure a generated configuration with this `number` of integrated pairs of applications")
	flag.Func("version", "a provider `version` that the configuration pins (repeatable)", collect(&o.versions))
	flag.StringVar(&o.peer, "peer", "", "the `path` of another provider to compare with")
	flag.StringVar(&o.floor, "floor", "", "the `path` of acctest/bench/floor's binary, to measure Terraform's own time with")
	flag.BoolVar(&o.existing, "existing", false, "use the controller that the JUJU_* variables name, or else the current one of Juju's CLI")
	flag.DurationVar(&o.rtt, "rtt", 20*time.Millisecond, "the round-trip time to add on the way to the controller")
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
	case o.pairs < 0:
		err = errors.New("the number of pairs cannot be negative")
	case o.pairs > 0 && len(o.sizes) > 0, (o.pairs > 0 || len(o.sizes) > 0) && (o.plan != "" || len(o.charms) > 0):
		err = errors.New("give only one of these: SIZES, PAIRS, or PLAN and its CHARMS")
	case o.existing && (o.plan == "" || len(o.charms) > 0):
		// The charms of our own configurations are stand-ins, whose names may be strangers' on the controller's Charmhub.
		err = errors.New("an existing controller takes charms from its own Charmhub: give a PLAN whose charms are there, and no CHARMS")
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
	providers := slices.DeleteFunc(
		[]provider{{name: ours, binary: os.Getenv("PROVIDER_BIN")}, {name: peer, binary: o.peer}, {name: floor, binary: o.floor}},
		func(p provider) bool { return p.binary == "" })
	for i := range providers {
		p := &providers[i]
		if p.tool, err = terraform.NewTool(ctx, terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: p.binary, Versions: o.versions}); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.tool.Close()) }()
		if p.name == floor {
			if p.variables, err = floorVariables(ctx, providers[0].tool, dir); err != nil {
				return err
			}
		}
	}

	var first table
	for i, s := range subjects {
		tables, resources, err := measure(ctx, o, s, providers)
		if err != nil {
			return err
		}
		fmt.Printf("\n%s: %d resources, %s, %v round trip, %d cores, median of %d\n",
			s.name, resources, providers[0].tool, o.rtt, runtime.NumCPU(), o.runs)
		for _, p := range providers {
			if measured, ok := tables[p.name]; ok {
				fmt.Print("\n", measured.format(p.name, o.listCalls))
			}
		}
		for _, ratio := range [][2]string{{peer, ours}, {ours, floor}} {
			if over, under := tables[ratio[0]], tables[ratio[1]]; over != nil && under != nil {
				fmt.Print("\n", over.formatOver(under, ratio[0]+" / "+ratio[1]))
			}
		}
		if i == 0 {
			first = tables[ours]
		} else {
			fmt.Print("\n", tables[ours].formatOver(first, fmt.Sprintf("ours, %d / %d", o.sizes[i], o.sizes[0])))
		}
	}
	return nil
}

func (o options) subjects(parent string) ([]subject, error) {
	if o.pairs > 0 {
		s, err := writeSynthetic(filepath.Join(parent, "pairs"), fmt.Sprintf("%d pairs", o.pairs), pairsPlan(o.pairs))
		return []subject{s}, err
	}
	if len(o.sizes) == 0 {
		dir := cmp.Or(o.plan, filepath.Join("examples", example))
		s := subject{name: dir, dir: dir, charms: o.charms}
		if filepath.Base(dir) == example && !o.existing {
			s.variables = exampleVariables
		}
		if len(s.charms) == 0 && !o.existing {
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
		s, err := writeSynthetic(filepath.Join(parent, strconv.Itoa(size)), fmt.Sprintf("size %d", size), syntheticPlan(size))
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

// measure lets the providers take turns, so that a change in the machine's load falls on all. It returns their medians by name.
func measure(ctx context.Context, o options, s subject, providers []provider) (medians map[string]table, resources int, err error) {
	runs := map[string][]table{}
	for n := range o.runs {
		for _, p := range providers {
			fmt.Fprintf(os.Stderr, "%s, %s, run %d of %d\n", s.name, p.name, n+1, o.runs)
			t := &trial{provider: p}
			if err := t.run(ctx, s, o); errors.Is(err, errLeftOut) {
				fmt.Fprintf(os.Stderr, "The %s failed, so %v\n", p.name, err)
				continue
			} else if err != nil {
				return nil, 0, fmt.Errorf("%s: %w", p.name, err)
			}
			runs[p.name] = append(runs[p.name], t.results)
			if p.name == ours {
				resources = len(t.applied.Managed())
			}
		}
	}
	medians = map[string]table{}
	for name, tables := range runs {
		medians[name] = median(tables)
	}
	return medians, resources, nil
}
