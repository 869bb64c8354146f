package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/juju/juju/rpc/params"
)

// newsworthy picks Terraform's totals, and the end of work on all but the many integrations.
var newsworthy = regexp.MustCompile(`^(Plan: |No changes|\w+ complete!|\S*juju_(model|application|offer)\.\S+ \w+ complete)`)

// progress passes on the lines of Terraform's output that are worth watching.
type progress struct {
	out     io.Writer
	partial []byte
}

func (p *progress) Write(data []byte) (int, error) {
	p.partial = append(p.partial, data...)
	for {
		line, rest, complete := bytes.Cut(p.partial, []byte("\n"))
		if !complete {
			return len(data), nil
		}
		p.partial = rest
		if !newsworthy.Match(line) {
			continue
		}
		line, _, _ = bytes.Cut(line, []byte(" [id="))
		if _, err := fmt.Fprintf(p.out, "%s\n", line); err != nil {
			return 0, err
		}
	}
}

func printStatus(out io.Writer, status *params.FullStatus) error {
	rows := []string{"Application\tStatus\tUnits\tChannel\tRevision\tExposed\tIntegrated with"}
	for _, name := range slices.Sorted(maps.Keys(status.Applications)) {
		application := status.Applications[name]
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s\t%d\t%t\t%s", name, application.Status.Status, len(unitsOf(status, name)),
			application.CharmChannel, application.CharmRev, application.Exposed, summarise(partners(name, application))))
	}
	rows = append(rows, "",
		"Offers: "+strings.Join(slices.Sorted(maps.Keys(status.Offers)), ", "),
		"Consumed from other models: "+strings.Join(slices.Sorted(maps.Keys(status.RemoteApplications)), ", "))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

func partners(name string, application params.ApplicationStatus) []string {
	names := slices.Concat(slices.Collect(maps.Values(application.Relations))...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(partner string) bool { return partner == name })
}

func summarise(names []string) string {
	const shown = 3
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
