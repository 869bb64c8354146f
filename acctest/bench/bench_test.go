package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"
	"github.com/prometheus/procfs"
)

func TestSyntheticPlansHaveTheirSizeAndNoLooseEnds(t *testing.T) {
	for _, size := range []int{smallestSize, 3, 4, 30, 1000} {
		plan := syntheticPlan(size)
		if got := strings.Count(plan, "\nresource "); got != size {
			t.Errorf("a plan of size %d has %d resources", size, got)
		}
		for _, reference := range regexp.MustCompile(`juju_application\.(\w+)`).FindAllStringSubmatch(plan, -1) {
			if !strings.Contains(plan, `"juju_application" "`+reference[1]+`"`) {
				t.Errorf("a plan of size %d lacks %s", size, reference[0])
			}
		}
	}
}

func TestMediansAndRatios(t *testing.T) {
	run := func(seconds, calls float64) table { return table{{step: "apply", figures: figures{seconds, 0, calls}}} }
	odd, even := median([]table{run(9, 1), nil, run(2, 30), run(1, 4)}), median([]table{run(4, 1), run(8, 3)})
	if odd[0].figures != (figures{2, 0, 4}) || even[0].figures != (figures{6, 0, 2}) {
		t.Fatalf("the medians are %v and %v", odd, even)
	}
	if got := strings.Join(strings.Fields(even.formatOver(odd, "")), " "); !strings.HasSuffix(got, "apply 3.00x - 0.50x - - - - -") {
		t.Errorf("the ratios are %q", got)
	}
}

func TestWhatWasNotMeasuredIsADash(t *testing.T) {
	measured := median([]table{{{step: "wait", figures: secondsOnly(3)}}})
	for want, text := range map[string]string{
		"wait 3.00 - - - - - - -": measured.format("", false), "wait 1.00x - - - - - - -": measured.formatOver(measured, ""),
	} {
		if got := strings.Join(strings.Fields(text), " "); !strings.HasSuffix(got, want) {
			t.Errorf("the table is %q, want it to end in %q", got, want)
		}
	}
}

func TestAUnitIsIdleOnlyWithItsSubordinates(t *testing.T) {
	unit := func(agent string, subordinates map[string]params.UnitStatus) map[string]params.UnitStatus {
		return map[string]params.UnitStatus{"a/0": {AgentStatus: params.DetailedStatus{Status: agent}, Subordinates: subordinates}}
	}
	for agents, want := range map[[2]string]bool{{"idle", "idle"}: true, {"idle", "executing"}: false, {"allocating", "idle"}: false} {
		if got := allIdle(unit(agents[0], unit(agents[1], nil))); got != want {
			t.Errorf("a unit and its subordinate that are %v count as idle: %v, want %v", agents, got, want)
		}
	}
}

func TestTheControllersCPULeavesOutTerraformsAndStrangers(t *testing.T) {
	const bench, terraform, second = 10, 20, 100 // clock ticks
	all := []procfs.ProcStat{
		{PID: bench, PPID: 1, UTime: second}, {PID: 11, PPID: bench, STime: 2 * second}, {PID: 12, PPID: 11, UTime: 4 * second},
		{PID: terraform, PPID: bench, UTime: 8 * second}, {PID: 21, PPID: terraform, UTime: 16 * second}, {PID: 30, PPID: 1, UTime: 32 * second},
	}
	if got := controllerCPU(all, bench, terraform); got != 7 {
		t.Errorf("the controller used %v seconds, want 7", got)
	}
}

func TestTheChangedOptionIsNeitherItsValueNorItsDefault(t *testing.T) {
	for want, given := range map[string][2]any{"1": {"x", nil}, "2": {4.0, 1.0}, "3": {"1", "2"}, "false": {true, false}} {
		if got := otherThan(given[0], given[1]); got != want {
			t.Errorf("otherThan(%v) = %q, want %q", given, got, want)
		}
	}
}
