package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func requiring(constraint string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    juju = {\n      source  = \"juju/juju\"\n"+
		"      version = %q\n      configuration_aliases = [juju.other]\n    }\n  }\n}\n", constraint)
}

func calling(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n  model = var.model\n}\n", name, source)
}

func locking(version string) string {
	return "provider \"" + defaultHosts[0] + "/hashicorp/null\" {\n  version = \"3.2.1\"\n}\n" +
		fmt.Sprintf("provider \"%s/juju/juju\" {\n  version = %q\n  hashes = [\"h1:x\"]\n}\n", defaultHosts[1], version)
}

type files map[string]string

func (f files) in(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range f {
		write(t, filepath.Join(dir, name), content)
	}
	return dir
}

func choose(dir string) (chosen, notes string, err error) {
	versions, notes, err := (&request{folders: []string{dir}}).resolve()
	return strings.Join(versions, " "), notes, err
}

func TestChooseVersion_constraints(t *testing.T) {
	for constraint, want := range map[string]string{
		"": "2.3.1", ">= 0.14": "2.3.1", "~> 1.0": "1.5.6", "~> 1": "1.5.6", "~>0": "0.23.3", "= 1.3.1": "1.3.1", "0.15": "0.15.0",
		"~> 0.19.0": "0.19.0", ">= 0.14.0, < 0.20": "0.14.0", "< 0.20": "0.19.0", "> 1.0.0,<1.2": "1.1.0", "!= 2.3.1": "1.5.6",
		"~> 1.5.6, != 1.5.6": "1.5.7", "1.0.0-beta2": "1.0.0-beta2", " >= 3 ": "3.0.0",
	} {
		if got, _, err := choose(files{"main.tf": requiring(constraint)}.in(t)); err != nil || got != want {
			t.Errorf("%q takes %q, want %s: %v", constraint, got, want, err)
		}
	}
}

func TestChooseVersion_files(t *testing.T) {
	const manifest = `{"Modules": [{"Key": "", "Dir": "."}, {"Key": "cos", "Dir": ".terraform/modules/cos/terraform"},
		{"Key": "cos.loki", "Dir": ".terraform/modules/cos.loki"}, {"Key": "dropped", "Dir": ".terraform/modules/dropped"}]}`
	remote := calling("cos", "git::https://user:password@git.example.test/cos//terraform")
	for name, test := range map[string]struct {
		files       files
		want, notes string
	}{
		"JSON": {files{"main.tf.json": `{"//": "generated", "module": {"a": {"source": "./a"}}, "terraform": [{"required_providers":
			{"juju": {"source": "juju/juju", "version": "< 2"}}}]}`, "a/main.tf.json": `{"provider": {"juju": [{"version": ">= 1"}]}}`},
			"1.5.6", "main.tf.json:2: < 2"},
		"Terraform 0.12":   {files{"main.tf": "terraform {\n required_providers {\n juju = \"~> 0.15.1\"\n}\n}"}, "0.15.1", ""},
		"a provider block": {files{"main.tf": "provider \"juju\" {\n version = 1.3\n username = var.user\n}"}, "1.3.0", ""},
		"another local name": {files{"main.tf": strings.NewReplacer("juju =", "charms =", "juju/juju", defaultHosts[0]+"/Juju/Juju").
			Replace(requiring("< 2")), "provider.tf": `provider "charms" { version = "< 1" }`}, "0.23.3", ""},
		"another provider": {files{"main.tf": strings.Replace(requiring("9.9.9"), "juju/juju", "example/juju", 1)}, "2.3.1", "no constraint"},
		"an override":      {files{"versions.tf": requiring("0.15.1"), "a_override.tf": requiring("1.3.1")}, "1.3.1", ""},
		"saved on Windows": {files{"main.tf": "\uFEFF" + strings.ReplaceAll(requiring("< 2")+calling("a", `.\a`), "\n", "\r\n"),
			"a/main.tf": requiring("< 1")}, "0.23.3", ""},
		"only OpenTofu's files": {files{"main.tofu": requiring("0.15.1"), "override.tofu": requiring("1.3.1")}, "1.3.1", "With OpenTofu"},
		"a file for each program": {files{"main.tf": calling("a", "./a"), "a/main.tf": requiring("0.15.1"),
			"a/main.tofu": requiring("1.3.1")}, "0.15.1 1.3.1", "main.tofu:5: 1.3.1"},
		"JSON hides only JSON": {files{"main.tf": requiring("< 2"), "main.tf.json": `{"provider": {"juju": {"version": "> 1"}}}`,
			"main.tofu.json": `{"provider": {"juju": {"version": "< 1"}}}`}, "1.5.6 0.23.3", "main.tf:5: < 2"},
		"files that Terraform skips": {files{"main.tf": requiring("1.3.1"), ".#main.tf": "{", "main.tf~": "{", "notes.json": "{",
			"unused/main.tf": requiring("0.1.0")}, "1.3.1", ""},
		"local modules": {files{"main.tf": calling("a", "./modules/a") + calling("b", "./modules/b"),
			"modules/a/main.tf": requiring(">= 1") + calling("b", "../b"), "modules/b/main.tf": requiring("<= 1.4.2")}, "1.4.2", ""},
		"fetched modules": {files{"main.tf": remote, ".terraform/modules/modules.json": manifest,
			".terraform/modules/cos/terraform/main.tf": calling("loki", "example/loki/juju"),
			".terraform/modules/cos.loki/main.tf":      requiring("~> 1.0"), ".terraform/modules/dropped/main.tf": requiring("0.1.0")},
			"1.5.6", ""},
		"a module that is not fetched": {files{"main.tf": calling("a", "./a"), "a/main.tf": remote}, "2.3.1", "again:\n  module.a.module.cos\n"},
		"a module that was deleted":    {files{"main.tf": remote, ".terraform/modules/modules.json": manifest}, "2.3.1", "terraform get"},
		"a pin":                        {files{"main.tf": requiring("~> 1.0"), lockFileName: locking("1.2.0")}, "1.2.0", "pins 1.2.0"},
		"an outdated pin":              {files{"main.tf": requiring("~> 2.0"), lockFileName: locking("1.2.0")}, "2.3.1", "does not allow"},
		"a later release":              {files{"main.tf": requiring("2.4.0")}, "2.4.0", "up to 2.3.1"},
	} {
		got, notes, err := choose(test.files.in(t))
		if err != nil || got != test.want || !strings.Contains(notes, test.notes) || strings.Contains(notes, "password") {
			t.Errorf("%s takes %q, want %s with %q: %v\n%s", name, got, test.want, test.notes, err, notes)
		}
	}
}

func TestChooseVersion_namesTheCurrentFolderReadably(t *testing.T) {
	t.Chdir(files{"main.tf": requiring("~> 1.0"), lockFileName: locking("1.2.0")}.in(t))
	const want = "The lock file in \".\" pins 1.2.0."
	if _, notes, err := choose("."); err != nil || strings.TrimSpace(notes) != want {
		t.Errorf("got %q, %v; want %q", notes, err, want)
	}
}

func TestChooseVersion_errors(t *testing.T) {
	for want, broken := range map[string]files{
		"has no .tf or .tf.json file":             {"README.md": ""},
		"main.tf:1,11-12: Unclosed":               {"main.tf": "terraform {"},
		"main.tf.json:1":                          {"main.tf.json": "terraform {}"},
		`main.tf:5: "latest" is not a version`:    {"main.tf": requiring("latest")},
		"Variables not allowed":                   {"main.tf": `provider "juju" { version = var.version }`},
		filepath.Join("a", "main.tf:5: < 1"):      {"main.tf": requiring(">= 1") + calling("a", "./a"), "a/main.tf": requiring("< 1")},
		`module "a": stat`:                        {"main.tf": calling("a", "./missing")},
		"calls itself":                            {"main.tf": calling("a", "./a"), "a/main.tf": calling("root", "../")},
		lockFileName + ":1":                       {"main.tf": "", lockFileName: "<<<<<<< HEAD"},
		"modules.json: unexpected end of JSON in": {"main.tf": "", ".terraform/modules/modules.json": "{"},
	} {
		if _, _, err := choose(broken.in(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestChooseVersion_refusesAFileOverTheLimit(t *testing.T) {
	dir := files{"main.tf": ""}.in(t)
	if err := os.Truncate(filepath.Join(dir, "main.tf"), 64<<20+1); err != nil {
		t.Fatal(err)
	}
	if _, _, err := choose(dir); err == nil || !strings.Contains(err.Error(), "main.tf: it is larger than the limit of 64 MiB") {
		t.Errorf("want an error that names the file and the limit, got %v", err)
	}
}

func TestCommand_installsWhatFoldersNeed(t *testing.T) {
	mirror, old := t.TempDir(), files{"main.tf": requiring("= 0.15.1")}.in(t)
	pinned := files{"main.tf": requiring(">= 1"), lockFileName: locking("1.3.1")}.in(t)
	var output strings.Builder
	if code := Main([]string{"-dir", mirror, "-for", old, "-for", filepath.Join(old, "none")}, &output, &output); code != 1 {
		t.Errorf("a missing folder gave the exit code %d:\n%s", code, &output)
	}
	expectFiles(t, mirror, map[string]string{})
	if code := Main([]string{"-dir", mirror, "-for", old, "1.3.1", "2.0.0", "-for", pinned}, &output, &output); code != 0 {
		t.Fatalf("exit code %d:\n%s", code, &output)
	}
	entries, err := os.ReadDir(filepath.Join(mirror, terraformDir))
	var installed []string
	for _, entry := range entries {
		installed = append(installed, entry.Name())
	}
	if diff := cmp.Diff([]string{"0.15.1", "1.3.1", "2.0.0"}, installed); err != nil || diff != "" {
		t.Errorf("installed versions (-want +got): %v\n%s", err, diff)
	}
}
