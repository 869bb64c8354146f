package charmhub_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

func TestLinksInAnUnpackedCharm(t *testing.T) {
	dir := t.TempDir()
	charm := filepath.Join(dir, "real")
	check(t, os.MkdirAll(filepath.Join(charm, "lib"), 0o755))
	check(t, os.WriteFile(filepath.Join(charm, "metadata.yaml"), []byte("name: real\n"), 0o644))
	for link, target := range map[string]string{"lib64": "lib", "python": "missing", "copy.yaml": "metadata.yaml"} {
		check(t, os.Symlink(target, filepath.Join(charm, link)))
	}
	_, archive, err := must(charmhub.New(dir)).Archive("real", 1)
	check(t, err)
	var names []string
	for _, file := range must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))).File {
		names = append(names, file.Name)
	}
	equal(t, "the archive", strings.Join(names, " "), "copy.yaml manifest.yaml metadata.yaml")
}
