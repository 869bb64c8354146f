package acctest

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
)

var updateGolden = flag.Bool("update", false, "rewrite the exact counts in "+goldenCallsFile)

const (
	goldenCallsFile   = "testdata/calls.golden"
	goldenCallsHeader = `# The calls that examples/sunbeam-style makes, as COMMAND CALL COUNT. A call that is not listed must not be made.
# A count is exact, or else "MIN..MAX" or "MIN.." where scheduling decides it. That is so for polls, for shared reads,
# which expire, and for calls that are repeated while an object is in use or another test's model comes or goes.
# The minimum of a write is its count without repeats. This rewrites the exact counts, and leaves the ranges to be edited:
#   make test PACKAGES=./acctest RUN=TestGolden_exampleCalls TESTFLAGS=-update
`
)

// goldenCalls holds the count of each line of the golden file, by "COMMAND CALL".
type goldenCalls map[string]string

func readGoldenCalls(t *testing.T) goldenCalls {
	content, err := os.ReadFile(goldenCallsFile)
	if err != nil {
		t.Fatal(err)
	}
	golden, entry := goldenCalls{}, regexp.MustCompile(`^(\S+ \S+) (\d+(?:\.\.\d*)?)$`)
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if parts := entry.FindStringSubmatch(line); parts != nil {
			golden[parts[1]] = parts[2]
		} else if line != "" && !strings.HasPrefix(line, "#") {
			t.Fatalf("%s: want COMMAND CALL COUNT, got %q", goldenCallsFile, line)
		}
	}
	return golden
}

func (g goldenCalls) update(t *testing.T, made map[string]int) {
	maps.DeleteFunc(g, func(_, count string) bool { return !strings.Contains(count, "..") })
	for call, n := range made {
		if g[call] == "" {
			g[call] = strconv.Itoa(n)
		}
	}
	lines := []string{goldenCallsHeader}
	for _, call := range slices.Sorted(maps.Keys(g)) {
		lines = append(lines, call+" "+g[call])
	}
	if err := os.WriteFile(goldenCallsFile, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (g goldenCalls) differences(made map[string]int) (differences []string) {
	for call, n := range made {
		if g[call] == "" {
			differences = append(differences, fmt.Sprintf("%s: made %d, want none", call, n))
		}
	}
	for call, count := range g {
		if !countAllows(count, made[call]) {
			differences = append(differences, fmt.Sprintf("%s: made %d, want %s", call, made[call], count))
		}
	}
	slices.Sort(differences)
	return differences
}

// countAllows takes a count whose form readGoldenCalls has checked.
func countAllows(count string, n int) bool {
	from, to, isRange := strings.Cut(count, "..")
	least, _ := strconv.Atoi(from)
	if !isRange {
		return n == least
	}
	most, _ := strconv.Atoi(to)
	return n >= least && (to == "" || n <= most)
}

// What the provider asks of Juju is its behaviour and its speed, so every change to it must show in review.
func TestGolden_exampleCalls(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl, harness.Kubernetes, harness.Terraform("1.3"))
	example := os.DirFS("../examples/sunbeam-style")
	tf.Must(os.Remove(tf.Workspace.Path(terraform.RequirementsFile)))
	for _, pattern := range []string{"*.tf", "modules/*/*.tf"} {
		paths, err := fs.Glob(example, pattern)
		tf.Must(err)
		for _, path := range paths {
			content, err := fs.ReadFile(example, path)
			tf.Must(err)
			tf.WriteFile(path, string(content))
		}
	}
	tf.Setenv("TF_VAR_prefix", tf.Model)
	tf.Setenv("TF_VAR_hypervisors", "1")
	tf.Init(tf.ReadFile("main.tf"))

	made := map[string]int{}
	count := func(command string) {
		counts := tf.Front.Counts()
		tf.Front.ResetCounts()
		delete(counts.Calls, "Pinger.Ping") // Time alone decides how many keep-alives there are.
		for call, n := range counts.Calls {
			made[command+" "+call] = n
		}
		for request, n := range counts.Requests {
			method, _, _ := strings.Cut(request, " ") // The path holds a model's UUID.
			made[command+" HTTP."+method] += n
		}
		made[command+" Admin.Login"] = counts.TotalLogins()
	}
	tf.ApplyOnly(tf.ReadFile("main.tf"))
	count("apply")
	tf.Juju.Settle(tf.Name("control-plane"))
	tf.Juju.Settle(tf.Name("machines"))
	tf.ExpectEmptyPlan()
	count("plan")
	tf.Destroy()
	count("destroy")
	t.Log("calls made:", made)

	golden := readGoldenCalls(t)
	if *updateGolden {
		golden.update(t, made)
	}
	if differences := golden.differences(made); len(differences) > 0 {
		t.Errorf("the calls differ from %s, which says how to update it:\n%s", goldenCallsFile, strings.Join(differences, "\n"))
	}
}
