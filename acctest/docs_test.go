package acctest

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
)

// The example names no cloud and a charm of the public Charmhub, so it needs the sandbox.
func TestReadme(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Terraform("0.13"))
	examples := slices.DeleteFunc(codeBlocks(t, "README.md"), func(b codeBlock) bool { return b.language != "hcl" })
	tf.Must(os.Remove(tf.Workspace.Path(terraform.RequirementsFile)))
	for _, example := range harness.NotEmpty(t, examples) {
		tf.Apply(edited(t, example.text, `name = "shop"`, "name = local.model"))
		harness.Equal(t, tf.Juju.Units(tf.Model, "postgresql"), []string{"postgresql/0"})
		harness.Equal(t, tf.Juju.Application(tf.Model, "postgresql").CharmChannel, "14/stable")
		harness.Contains(t, tf.Juju.Constraints(tf.Model, "postgresql").String(), "mem=4096M")
		tf.Destroy()
	}
}

// TestTutorial does what the page says, in order:
//
//   - In a console block, each line that starts with "$ " is a command, and the lines under it are its output, in
//     which "..." stands for any lines. The command must fail if that output shows an error, and otherwise succeed.
//   - Any other block starts with a comment that names a file. A diff edits that file, and the rest are all of it.
func TestTutorial(t *testing.T) {
	harness.New(t, harness.SandboxControl, harness.Terraform("1.3")) // the page starts a sandbox of its own
	sh, files := startShell(t), map[string]string{}
	for _, block := range harness.NotEmpty(t, codeBlocks(t, "docs/guides/tutorial.md")) {
		if block.language == "console" {
			runSession(t, sh, block)
			continue
		}
		comment, rest, _ := strings.Cut(block.text, "\n")
		path, named := strings.CutPrefix(comment, "# ")
		switch {
		case !named:
			t.Fatalf("%s: the block is neither a console session nor a named file", block.place)
		case block.language == "diff":
			files[path] = edited(t, files[path], sideOfDiff(rest, "+"), sideOfDiff(rest, "-"))
		default:
			files[path] = block.text
		}
		sh.writeFile(path, files[path])
	}
}

func runSession(t *testing.T, sh *shell, block codeBlock) {
	t.Helper()
	for _, step := range harness.NotEmpty(t, strings.Split("\n"+block.text, "\n$ ")[1:]) {
		command, shown, _ := strings.Cut(step, "\n")
		output, succeeded := sh.run(command)
		t.Logf("$ %s\n%s", command, output)
		if succeeded == strings.Contains(shown, "Error: ") {
			t.Fatalf("%s: the success of %q is %v", block.place, command, succeeded)
		}
		if missing := firstNotPrinted(shown, output); missing != "" {
			t.Fatalf("%s: %q did not print, at that point:\n%s", block.place, command, missing)
		}
	}
}

// sideOfDiff returns the text without the lines that have the sign.
func sideOfDiff(diff, without string) (text string) {
	for line := range strings.Lines(diff) {
		if line == "\n" {
			text += line
		} else if !strings.HasPrefix(line, without) {
			text += line[1:]
		}
	}
	return text
}

// What differs from run to run: Juju's numbers for units, storage and machines, and the home folder.
var (
	numbered   = regexp.MustCompile(`\w/\d+|machines: [\d, ]+`)
	digits     = regexp.MustCompile(`\d+`)
	homeFolder = regexp.MustCompile(`\S+/\.terraform\.d/`)
)

// firstNotPrinted returns the first passage of the output that a page shows which the real output lacks, or has in another order.
func firstNotPrinted(shown, output string) string {
	normalise := func(text string) string {
		text = numbered.ReplaceAllStringFunc(text, func(match string) string { return digits.ReplaceAllString(match, "N") })
		return " " + terraform.Normalise(homeFolder.ReplaceAllString(text, "~/.terraform.d/")) + " "
	}
	output = normalise(output)
	for passage := range strings.SplitSeq("\n"+shown+"\n", "\n...\n") {
		if strings.TrimSpace(passage) == "" {
			continue
		}
		_, after, found := strings.Cut(output, normalise(passage))
		if !found {
			return passage
		}
		output = " " + after
	}
	return ""
}

func TestTutorial_noticesOtherOutput(t *testing.T) {
	const output = "Plan: 1 to add, 0 to change.\n\n  units: db/3, db/4\n  machines: 7\nDone.\n"
	for shown, printed := range map[string]bool{
		"Plan: 1 to add, 0 to change.\n...\nDone.": true,
		"...\nunits: db/0, db/1\nmachines: 0":      true,
		"Plan: 1 to add, 1 to change.":             false,
		"Done.\n...\nPlan: 1 to add,":              false,
		"units: db/0\nmachines: 0":                 false,
		"machines: 0, 1":                           false,
		"units: web/0, web/1":                      false,
	} {
		if missing := firstNotPrinted(shown, output); (missing == "") != printed {
			t.Errorf("of %q, %q is missing", shown, missing)
		}
	}
}
