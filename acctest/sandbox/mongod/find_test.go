package mongod

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for script, want := range map[string]string{
		"echo db version v5.0.31":      "",
		"echo db version v8.0.23":      "is MongoDB 8.0.23",
		"echo MongoDB shell":           "is not MongoDB's server",
		"echo no libssl >&2; exit 127": "does not run: exit status 127\nno libssl",
		"":                             "cannot find mongod",
	} {
		path := filepath.Join(t.TempDir(), "mongod")
		if script != "" {
			if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
				t.Fatal(err)
			}
		}
		found, err := Find(t.Context(), path)
		if want == "" && (found != path || err != nil) {
			t.Errorf("%q gives %q and %v, want the path", script, found, err)
		}
		if message := fmt.Sprint(err); want != "" && (!strings.Contains(message, want) || !strings.Contains(message, "mongodb=5.0.3")) {
			t.Errorf("%q gives %q, want %q and how to get one", script, message, want)
		}
	}
}
