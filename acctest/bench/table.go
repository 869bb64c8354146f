package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

var columns = [...]struct {
	title    string
	decimals int
}{{"seconds", 2}, {"logins", 0}, {"calls", 0}, {"kB", 0}, {"peak MB", 0}, {"CPU tf", 1}, {"CPU prov", 1}, {"CPU juju", 1}}

// figures has a value for each column.
type figures [len(columns)]float64

// notMeasured is shown as a dash, and so is a ratio with it.
var notMeasured = math.NaN()

func secondsOnly(seconds float64) (f figures) {
	for c := range f {
		f[c] = notMeasured
	}
	f[0] = seconds
	return f
}

func formatFigure(figure float64, decimals int, unit string) string {
	if math.IsNaN(figure) {
		return "-"
	}
	return fmt.Sprintf("%.*f%s", decimals, figure, unit)
}

// row is the cost of one step.
type row struct {
	step    string
	figures figures
	calls   map[string]int
}

type table []row

func (t table) find(step string) int {
	return slices.IndexFunc(t, func(r row) bool { return r.step == step })
}

// median takes each figure's median over the runs that have its step, and the first run's calls by name.
func median(runs []table) table {
	medians := slices.Clone(runs[0])
	for r := range medians {
		for c := range columns {
			var values []float64
			for _, run := range runs {
				if same := run.find(medians[r].step); same >= 0 {
					values = append(values, run[same].figures[c])
				}
			}
			slices.Sort(values)
			medians[r].figures[c] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
		}
	}
	return medians
}

func (t table) format(title string, listCalls bool) string {
	text := t.layOut(title, func(r, c int) string { return formatFigure(t[r].figures[c], columns[c].decimals, "") })
	for _, r := range t {
		if listCalls && len(r.calls) > 0 {
			text += "\nCalls of " + r.step + ":\n"
			for _, name := range slices.Sorted(maps.Keys(r.calls)) {
				text += fmt.Sprintf("%6d %s\n", r.calls[name], name)
			}
		}
	}
	return text
}

// formatOver gives each figure as a multiple of the same one in base.
func (t table) formatOver(base table, title string) string {
	return t.layOut(title, func(r, c int) string {
		same := base.find(t[r].step)
		if same < 0 || base[same].figures[c] == 0 {
			return "-"
		}
		return formatFigure(t[r].figures[c]/base[same].figures[c], 2, "x")
	})
}

func (t table) layOut(title string, cell func(r, c int) string) string {
	var text strings.Builder
	line := func(label string, cell func(c int) string) {
		fmt.Fprintf(&text, "%-20s", label)
		for c := range columns {
			fmt.Fprintf(&text, "%10s", cell(c))
		}
		text.WriteString("\n")
	}
	line(title, func(c int) string { return columns[c].title })
	for r := range t {
		line(t[r].step, func(c int) string { return cell(r, c) })
	}
	return text.String()
}
