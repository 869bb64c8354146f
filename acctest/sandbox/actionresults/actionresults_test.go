package actionresults

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t *testing.T, content string) (File, error) {
	path := filepath.Join(t.TempDir(), "results.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestRead(t *testing.T) {
	const content = `
postgresql:
  get-password:
    results: &shared {password: 0123, version: 1.10, tls: {enabled: true}}
  backup: {results: {last: *shared}, fail: no space}
  restart:
db:
  get-password: {results: {password: own}}
`
	shared := map[string]any{"password": "0123", "version": "1.10", "tls": map[string]any{"enabled": "true"}}
	for _, saved := range []string{content, "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")} {
		file, err := read(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			application, action string
			want                Outcome
			found               bool
		}{
			{"other", "get-password", Outcome{Results: shared}, true},
			{"db", "get-password", Outcome{Results: Results{"password": "own"}}, true},
			{"db", "backup", Outcome{Results: Results{"last": shared}, Fail: "no space"}, true},
			{"db", "restart", Outcome{}, true},
			{"db", "absent", Outcome{}, false},
		} {
			got, found := file.Find(c.action, c.application, "postgresql")
			if diff := cmp.Diff(c.want, got); diff != "" || found != c.found {
				t.Errorf("%s of %s: found is %v, want %v\n%s", c.action, c.application, found, c.found, diff)
			}
		}
	}
}

func TestRead_faults(t *testing.T) {
	for content, want := range map[string]string{
		"db:\n  get: {password: hunter2}":             `line 2: an action takes "results" and "fail", not "password"`,
		"db:\n  get: {results: {Pass.word: hunter2}}": `line 2: the key "Pass.word"`,
		"db:\n  get: {results: {users: [hunter2]}}":   `line 2: "users" is a list`,
		"db:\n  get: {fail: false}":                   `line 2: "fail" must be the message`,
		"get:\n  password: hunter2":                   "line 2: expected YAML of the form",
		"db: {get: {results: &a {inner: *a}}}":        "expected YAML of the form",
		"db: [hunter2":                                "expected YAML of the form",
	} {
		_, err := read(t, content)
		if message := fmt.Sprint(err); !strings.Contains(message, want) || !strings.Contains(message, "results.yaml") || strings.Contains(message, "hunter2") {
			t.Errorf("%q gives %q, want the file's name and %q, and no value", content, message, want)
		}
	}
}
