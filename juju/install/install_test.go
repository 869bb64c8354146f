package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	legacyPath    = platform + "/terraform-provider-juju_v1.5.6"
	terraformDir  = "registry.terraform.io/juju/juju/"
	terraformPath = terraformDir + "1.5.6/" + legacyPath
	tofuPath      = "registry.opentofu.org/juju/juju/1.5.6/" + legacyPath
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		got[path] = string(content)
		return err
	})
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("files (-want +got): %v\n%s", err, diff)
	}
}

func TestInstallWritesEveryLayoutAndCanBeRepeated(t *testing.T) {
	binary, mirror := write(t, filepath.Join(t.TempDir(), "build"), "ours"), Mirror{Dir: t.TempDir()}
	for range 2 {
		if replaced, err := mirror.Install(binary, "1.5.6"); err != nil || len(replaced) > 0 {
			t.Fatalf("replaced %v: %v", replaced, err)
		}
	}
	write(t, binary, "rebuilt in place")
	expectFiles(t, mirror.Dir, map[string]string{legacyPath: "ours", terraformPath: "ours", tofuPath: "ours"})
	if info, err := os.Stat(filepath.Join(mirror.Dir, tofuPath)); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("not executable: %v, %v", info, err)
	}
}

func TestAnotherBuildIsReplacedOnlyByForce(t *testing.T) {
	archive := terraformDir + "terraform-provider-juju_1.5.6_" + platform + ".zip"
	unrelated := platform + "/terraform-provider-juju_v1.5.60"
	for _, path := range []string{legacyPath, legacyPath + "_x5", terraformPath, tofuPath + "_x5", archive} {
		binary, mirror := write(t, filepath.Join(t.TempDir(), "build"), "ours"), Mirror{Dir: t.TempDir()}
		other := write(t, filepath.Join(mirror.Dir, path), "theirs")
		write(t, filepath.Join(mirror.Dir, unrelated), "kept")

		_, err := mirror.Install(binary, "0.15.1", "1.5.6")
		if conflict := new(ConflictError); !errors.As(err, &conflict) || !cmp.Equal(conflict.Paths, []string{other}) {
			t.Errorf("installing over %s: %v", path, err)
		}
		expectFiles(t, mirror.Dir, map[string]string{path: "theirs", unrelated: "kept"})

		mirror.Force = true
		if replaced, err := mirror.Install(binary, "1.5.6"); err != nil || !cmp.Equal(replaced, []string{other}) {
			t.Errorf("forcing over %s replaced %v: %v", path, replaced, err)
		}
		expectFiles(t, mirror.Dir, map[string]string{legacyPath: "ours", terraformPath: "ours", tofuPath: "ours", unrelated: "kept"})
	}
}

func TestBadVersionsChangeNothing(t *testing.T) {
	binary, mirror := write(t, filepath.Join(t.TempDir(), "build"), "ours"), Mirror{Dir: t.TempDir()}
	for _, version := range []string{"", "1.5", "01.5.6", "latest", "../1.5.6", "1.5.6-a/b"} {
		if _, err := mirror.Install(binary, "1.0.0", version); err == nil || !strings.Contains(err.Error(), "is not a version") {
			t.Errorf("version %q: %v", version, err)
		}
	}
	expectFiles(t, mirror.Dir, map[string]string{})
}

func TestCommand(t *testing.T) {
	home, named := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	write(t, filepath.Join(named, terraformPath), "theirs")
	for _, step := range []struct {
		args  []string
		code  int
		words []string
	}{
		{nil, 0, []string{"0.23.3, 1.5.6, 2.3.1 in " + filepath.Join(home, ".terraform.d", "plugins"), ".terraform.lock.hcl"}},
		{[]string{"v0.15.1, 1.3.1,", "1.3.1", "-dir", named}, 0, []string{"juju/juju 0.15.1, 1.3.1 in " + named, "filesystem_mirror"}},
		{[]string{"-dir", named}, 1, []string{terraformPath, "-force"}},
		{[]string{"-dir", named, "-force"}, 0, []string{"Replaced " + filepath.Join(named, terraformPath)}},
		{[]string{"-version", "1.3.1"}, 2, []string{`cannot go with "1.3.1"`, "Usage:"}},
	} {
		var output strings.Builder
		if code := Main(step.args, &output, &output); code != step.code {
			t.Errorf("%v: exit code %d, want %d", step.args, code, step.code)
		}
		for _, word := range step.words {
			if !strings.Contains(output.String(), word) {
				t.Errorf("%v: no %q in:\n%s", step.args, word, &output)
			}
		}
	}
}
