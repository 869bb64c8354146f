package export

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"terraform-provider-juju/juju/cli"
)

const smallBundle = "applications:\n  web: {charm: web, num_units: 1}\n"

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// convert runs the command on b.yaml in the current folder, and returns all that the folder "out" then holds.
func convert(t *testing.T, args ...string) (status int, stderr string, files map[string][]byte) {
	t.Helper()
	var output, faults bytes.Buffer
	status = Main(append([]string{"-bundle", "b.yaml", "-model", "prod", "-out", "out"}, args...), &output, &faults)
	entries, _ := os.ReadDir("out") // there may be none
	files = map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], _ = os.ReadFile(filepath.Join("out", entry.Name())) // a folder has no content
	}
	return status, faults.String(), files
}

func TestBundle_givesTheSameFilesHoweverItWasSaved(t *testing.T) {
	bundle, err := os.ReadFile("testdata/bundle.yaml")
	if err != nil {
		t.Fatal(err)
	}
	golden, err := filepath.Abs("testdata/bundle.golden")
	if err != nil {
		t.Fatal(err)
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text)) // the text is valid
			return encoded
		}
	}
	for name, saved := range map[string]func(string) string{
		"plain": strings.Clone, "CRLF": crlf, "BOM": func(text string) string { return "\uFEFF" + crlf(text) },
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFiles(t, map[string]string{
				"b.yaml": saved(string(bundle)), "motd.txt": saved("Grüße\nworld\n"), "key.bin": "\xff\xfe\r\n\x00",
				"more/o.yaml": saved("applications:\n  alone: {trust: true, options: {title: 'include-file://t.txt'}}\n"),
				"more/t.txt":  saved("Shop"),
			})
			_, stderr, files := convert(t, "-overlay", "more/o.yaml", "-cloud", "aws/eu-west-1")
			expectGolden(t, golden, joined(files)+stderr)
		})
	}
}

func TestBundle_badInputNamesTheFileAndTheCause(t *testing.T) {
	web := func(settings string) string { return "applications:\n  web: {charm: web, " + settings + "}\n" }
	offers := smallBundle + "---\napplications:\n  web:\n    offers:\n      "
	for _, c := range []struct {
		bundle, cause string
		args          []string
	}{
		{bundle: "", cause: "b.yaml: the bundle is empty"},
		{bundle: "a: [", cause: "line 1"},
		{bundle: "- hunter2", cause: "line 1: cannot unmarshal"},
		{bundle: "\xff\x00\xfa", cause: "not text"},
		{bundle: strings.Repeat("#\n", 3<<20), cause: "limit of 4 MiB"},
		{bundle: "services:\n  web: {charm: web}\n", cause: `"applications"`},
		{bundle: "applications:\n  web:\n", cause: `"web" has no body`},
		{bundle: "applications:\n  Web: {charm: web}\n", cause: `invalid name "Web"`},
		{bundle: "applications:\n  web: {charm: 'cs:web-3'}\n", cause: "cs"},
		{bundle: "applications:\n  web: {charm: ./web.charm}\n", cause: "does not exist"},
		{bundle: web("num_units: hunter2"), cause: "line 2: cannot unmarshal !!str into int"},
		{bundle: web("num_units: 'a`hunter2'"), cause: "cannot unmarshal !!str into int"},
		{bundle: web("options: {a: *hunter2}"), cause: `line 2: a value starts with "*"`},
		{bundle: web("options: {a: {{hunter2}} }"), cause: "used as a key"},
		{bundle: web("options: {a: !!int hunter2}"), cause: "cannot decode !!str as a !!int"},
		{bundle: web("num_units: 9000000000"), cause: "limit of 100000"},
		{bundle: web("constraints: mem=lots, storage: {data: '-1'}"), cause: "invalid storage"},
		{bundle: web("series: jammy, base: ubuntu@24.04"), cause: "is not base"},
		{bundle: web("channel: a/b/c/d"), cause: "invalid channel"},
		{bundle: web("options: {a: [hunter2]}"), cause: `option "a" is not text`},
		{bundle: web("options: {a: 'include-file://none'}"), cause: "none: no such file"},
		{bundle: web("options: {a: 'include-base64://large'}"), cause: "large: it is larger than the limit of 4 MiB"},
		{bundle: web("num_units: 1, to: ['3']"), cause: "machine not defined"},
		{bundle: web("num_units: 1, to: [web]"), cause: "leads back to itself"},
		{bundle: web("num_units: 1, to: ['jail:new']"), cause: "not a kind of container"},
		{bundle: web("num_units: 1, to: ['lxd:new']"), cause: "cannot be imported", args: []string{"-imports"}},
		{bundle: web("offers: {site: {endpoints: [a]}}"), cause: "overlay"},
		{bundle: offers + "site: {endpoints: [a], acl: {bob: all}}", cause: "must be one of read, consume, admin"},
		{bundle: offers + "site: {endpoints: [a], acl: {Bob: read, bob@local: admin}}", cause: "named twice"},
		{bundle: offers + "site: {acl: {bob: read}}", cause: "no endpoints"},
		{bundle: smallBundle + "---\napplications: {db: {charm: db, offers: {site: }}}", cause: "empty or malformed"},
		{bundle: smallBundle + "relations: [[web, db]]", cause: `"db" not defined`},
		{bundle: smallBundle + "saas: {far: }", cause: `saas "far"`},
		{bundle: smallBundle, cause: "none.yaml: no such file", args: []string{"-overlay", "none.yaml"}},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFiles(t, map[string]string{"b.yaml": c.bundle})
			if strings.Contains(c.bundle, "large") {
				writeFiles(t, map[string]string{"large": strings.Repeat("x", 4<<20+1)})
			}
			status, stderr, files := convert(t, c.args...)
			if status != cli.ExitFailed || len(files) > 0 || !strings.Contains(stderr, c.cause) || !strings.Contains(stderr, ".yaml") {
				t.Errorf("exited with %d, wrote %d files, and said: %s", status, len(files), stderr)
			}
			if strings.Contains(stderr, "hunter2") {
				t.Errorf("the error shows a value: %s", stderr)
			}
		})
	}
}

func TestSave_overwritesNothingWithoutForce(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"b.yaml": smallBundle, "out/" + modelsFile: "mine", "out/" + secretsFile: "mine too"})
	status, stderr, files := convert(t, "-imports")
	if status != cli.ExitFailed || !strings.Contains(stderr, "already has models.tf;") {
		t.Errorf("exited with %d: %s", status, stderr)
	}
	if diff := cmp.Diff(map[string][]byte{modelsFile: []byte("mine"), secretsFile: []byte("mine too")}, files); diff != "" {
		t.Error(diff)
	}

	if _, stderr, files = convert(t, "-imports", "-force"); files[importBlocksFile] == nil || string(files[modelsFile]) == "mine" {
		t.Errorf("-force wrote %s%s", joined(files), stderr)
	}
	// The import blocks of the earlier export go, and the user's own file stays.
	_, stderr, files = convert(t, "-import-script", "-force")
	if files[importBlocksFile] != nil || files[importScriptFile] == nil || string(files[secretsFile]) != "mine too" ||
		len(files) != 5 {
		t.Errorf("-force left %d files: %s%s", len(files), joined(files), stderr)
	}
}

func TestArguments(t *testing.T) {
	for args, cause := range map[string]string{
		"-out x":                                  "-model is missing",
		"-model a":                                "-out is missing",
		"-model a -out x more":                    `unexpected argument "more"`,
		"-model= -out x":                          "it is empty",
		"-model a -out x -overlay o":              "go with -bundle",
		"-model a -model b -out x -bundle b":      "-model once",
		"-model A -out x -bundle b":               "invalid model name",
		"-model a -out x -no-imports -imports":    "only one of",
		"-model a -out x -bundle b -controller c": "without a controller",
	} {
		var output, stderr bytes.Buffer
		if status := Main(strings.Fields(args), &output, &stderr); status != cli.ExitUsage || !strings.Contains(stderr.String(), cause) {
			t.Errorf("%s: exited with %d: %s", args, status, &stderr)
		}
	}
}

func TestSave_warnsOfAStateInTheFolder(t *testing.T) {
	for file, warns := range map[string]bool{
		"terraform.tfstate": true, "terraform.tfstate.d/prod/terraform.tfstate": true, ".terraform/terraform.tfstate": true,
		".terraform/providers/juju": false,
	} {
		t.Chdir(t.TempDir())
		writeFiles(t, map[string]string{"b.yaml": smallBundle, "out/" + file: "{}"})
		if status, stderr, _ := convert(t); status != cli.ExitOK || strings.Contains(stderr, "terraform state rm") != warns {
			t.Errorf("with %s, exited with %d: %s", file, status, stderr)
		}
	}
}

func TestBundle_pathsLeadOutOfALinkedFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, map[string]string{"b.yaml": "applications: {web: {charm: ./web.charm}}", "web.charm": "", "far/away/mine": ""})
	if err := os.Symlink(filepath.Join("far", "away"), "link"); err != nil {
		t.Fatal(err)
	}
	_, stderr, _ := convert(t, "-out", "link/new")
	written, err := os.ReadFile("far/away/new/" + applicationsFile)
	if err != nil || !bytes.Contains(written, []byte(`"${path.module}/../../../web.charm"`)) {
		t.Errorf("wrote %s, %v: %s", written, err, stderr)
	}
}

func TestBundle_saysWhatYAMLLoses(t *testing.T) {
	options := func(entries string) string {
		return "applications:\n  web: {charm: web, options: {" + entries + " }}\n"
	}
	for bundle, want := range map[string]string{
		smallBundle + "  web: {charm: other}":                        `line 3: "web" is there twice, so what line 2 says`,
		smallBundle + "---\nrelations: []\nrelations: []":            `line 5: "relations" is there twice`,
		options("a: !hunter2"):                                       `line 2: YAML drops a word that starts with "!"`,
		options("a: 1.10"):                                           `line 2: option "a" is read as a number`,
		options("a: 0755"):                                           `option "a" is read as a number`,
		options("a: 123456789012345678901234567890"):                 `option "a" is read as a number`,
		"variables: {v: &v 1.10}\n" + options("a: *v"):               `line 3: option "a" is read as a number`,
		options("a: '1.10', b: 1.5, c: -80, d: '!x', e: !!str 0755"): "",
		"variables: &v {a: 1}\n" + options("<<: *v, a: 2"):           "",
	} {
		t.Chdir(t.TempDir())
		writeFiles(t, map[string]string{"b.yaml": bundle})
		status, stderr, _ := convert(t)
		if status != cli.ExitOK || !strings.Contains(stderr, want) || want == "" && stderr != "" || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s\nexited with %d: %s", bundle, status, stderr)
		}
	}
}

func TestBundle_writesEachRelationOnce(t *testing.T) {
	for relations, want := range map[string]int{
		"[web, db], ['db:sql', 'web:db'], ['web:db', db]": 1,
		"['web:logs', db], ['db:sql', 'web:db']":          2,
		"[web, db], ['db:host', 'web:juju-info']":         2,
	} {
		t.Chdir(t.TempDir())
		writeFiles(t, map[string]string{"b.yaml": smallBundle + "  db: {charm: db}\nrelations: [" + relations + "]"})
		if _, stderr, files := convert(t); bytes.Count(files[integrationsFile], []byte("resource ")) != want {
			t.Errorf("%s gave %s%s", relations, files[integrationsFile], stderr)
		}
	}
}
