package main

import (
	"regexp"
	"strings"
	"testing"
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
	if got := strings.Join(strings.Fields(even.formatOver(odd, "")), " "); !strings.HasSuffix(got, "apply 3.00x - 0.50x - -") {
		t.Errorf("the ratios are %q", got)
	}
}

func TestOnlyAProvidersMemoryCounts(t *testing.T) {
	const rest = "\nVmPeak:\t 999 kB\nVmHWM:\t    2048 kB\nVmRSS:\t 1 kB\n"
	for name, want := range map[string]int64{"terraform-provi": 2 << 20, "terraform": 0} {
		if got := providerPeak("Name:\t" + name + rest); got != want {
			t.Errorf("the peak of %s is %d, want %d", name, got, want)
		}
	}
}

func TestTheChangedOptionIsNeitherItsValueNorItsDefault(t *testing.T) {
	for want, given := range map[string][2]any{"1": {"x", nil}, "2": {4.0, 1.0}, "3": {"1", "2"}, "false": {true, false}} {
		if got := otherThan(given[0], given[1]); got != want {
			t.Errorf("otherThan(%v) = %q, want %q", given, got, want)
		}
	}
}
