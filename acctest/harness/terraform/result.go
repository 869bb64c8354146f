package terraform

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

var (
	crashPattern = regexp.MustCompile(`goroutine \d+ .*\[running\]|WARNING: DATA RACE|plugin crashed!`)

	diagnosticStart = regexp.MustCompile(`^(Error|Warning): (.*)`)
	// otherOutput is what Terraform may print straight after a diagnostic.
	otherOutput = regexp.MustCompile(`^(\w+ complete!|─|-----|Plan: |No changes\.|An execution plan|(Terraform|OpenTofu) (used|will|planned)|` +
		`Outputs:|Import successful|\S+: (Creat|Modif|Destr|Refresh|Read|Still|Import))`)
	refreshLine = regexp.MustCompile(`(?m)^\S+: Refreshing state\.\.\..*\n`)
	sourceLine  = regexp.MustCompile(`^ +(with \S+,$|on \S+ line \d+|\d+:( |$)|[├│|])`)
)

// Result is what a command did.
type Result struct {
	Args     []string
	ExitCode int
	Duration time.Duration
	// Raw is standard output and standard error as they came. Output is the same
	// with each run of white space made one space, since Terraform wraps lines.
	Raw, Output string
	// Log is Terraform's log, with the provider's, at the level of TF_LOG.
	Log string

	Errors, Warnings []Diagnostic
}

// Diagnostic is an error or a warning, with its white space normalised.
type Diagnostic struct {
	Summary, Detail string
	// Source is the place in the configuration that Terraform quotes. It is kept
	// apart so that the plan's own words do not pass for the provider's.
	Source string
}

// Says reports whether the summary and detail hold all of the phrases, in any case.
func (d Diagnostic) Says(phrases ...string) bool {
	for _, phrase := range phrases {
		if !strings.Contains(strings.ToLower(d.Summary+" "+d.Detail), strings.ToLower(Normalise(phrase))) {
			return false
		}
	}
	return true
}

// Normalise makes each run of white space one space.
func Normalise(text string) string { return strings.Join(strings.Fields(text), " ") }

func newResult(args []string, exitCode int, raw string, took time.Duration) *Result {
	r := &Result{Args: args, ExitCode: exitCode, Duration: took, Raw: raw, Output: Normalise(raw)}
	var current *Diagnostic
	for line := range strings.SplitSeq(raw, "\n") {
		switch start := diagnosticStart.FindStringSubmatch(line); {
		case start != nil:
			list := &r.Errors
			if start[1] == "Warning" {
				list = &r.Warnings
			}
			*list = append(*list, Diagnostic{Summary: Normalise(start[2])})
			current = &(*list)[len(*list)-1]
		case current == nil || otherOutput.MatchString(line):
			current = nil
		case current.Detail == "" && sourceLine.MatchString(line):
			current.Source = Normalise(current.Source + " " + line)
		default:
			current.Detail = Normalise(current.Detail + " " + line)
		}
	}
	return r
}

// String gives the command, its exit code and what matters of its output.
func (r *Result) String() string {
	output := strings.TrimSpace(refreshLine.ReplaceAllString(r.Raw, ""))
	return fmt.Sprintf("terraform %s exited with %d:\n%s", strings.Join(r.Args, " "), r.ExitCode, output)
}
