package client

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/juju/charm/v12"
)

const plainMetadata = "name: plain\nsummary: s\ndescription: d\n"

// archiveWith writes a charm that has plainMetadata and one more file, or another metadata.yaml.
func archiveWith(t *testing.T, name, content string) string {
	t.Helper()
	files := map[string]string{"metadata.yaml": plainMetadata}
	files[name] = content
	var archive bytes.Buffer
	writer, path := zip.NewWriter(&archive), filepath.Join(t.TempDir(), "plain.charm")
	for name, content := range files {
		file, err := writer.Create(name)
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(writer.Close(), os.WriteFile(path, archive.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadLocalCharm_namesTheFaultyFile(t *testing.T) {
	type fault struct{ file, content, says string }
	faults := []fault{
		{"metadata.yaml", "", "is empty"}, {"metadata.yaml", "# nothing\n", "does not name the charm"},
		{"config.yaml", "", "is empty"}, {"config.yaml", "options: {a: {type: colour}}", "colour"},
		{"actions.yaml", "a: {params: {1: 2}, 3: 4, parallel: [], required: 5}", "is not valid"}, {"revision", "one", "whole number"},
	}
	for _, file := range []string{"metadata.yaml", "config.yaml", "manifest.yaml", "actions.yaml", "metrics.yaml", "lxd-profile.yaml"} {
		faults = append(faults, fault{file, "a: [", "line 1"})
	}
	for _, file := range []string{"metadata.yaml", "actions.yaml", "version"} {
		faults = append(faults, fault{file, strings.Repeat("#", 4<<20+1), "limit of 4 MiB"})
	}
	for _, f := range faults {
		_, err := ReadLocalCharm(archiveWith(t, f.file, f.content))
		if err == nil || !strings.Contains(err.Error(), "plain.charm: "+f.file) || !strings.Contains(err.Error(), f.says) {
			t.Errorf("with %.20q in %s the error is %v, want one that names the file and says %q", f.content, f.file, err, f.says)
		}
	}
}

func TestReadLocalCharm_takesWhatJujuTakes(t *testing.T) {
	for file, content := range map[string]string{
		"actions.yaml": "", "manifest.yaml": "", "metrics.yaml": "", "lxd-profile.yaml": "", "version": "", "revision": "7\n",
		"config.yaml": "options:\n", "payload.bin": strings.Repeat("x", 5<<20),
	} {
		path := archiveWith(t, file, content)
		_, jujuErr := charm.ReadCharmArchive(path)
		if local, err := ReadLocalCharm(path); err != nil || jujuErr != nil || local.Name != "plain" {
			t.Errorf("with %.20q in %s the charm is %v and the error %v; Juju's is %v", content, file, local, err, jujuErr)
		}
	}
}
