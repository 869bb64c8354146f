package scratch_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"terraform-provider-juju/acctest/scratch"
)

func filledFolder(t *testing.T) (dir string, remove func() error) {
	t.Helper()
	dir, remove, err := scratch.Folder("a folder-")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, remove
}

func TestRemove(t *testing.T) {
	dir, remove := filledFolder(t)
	if err := errors.Join(remove(), remove()); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is still there: %v", dir, err)
	}
}

func TestFolderGoesWithAKilledProcess(t *testing.T) {
	const childVariable = "SCRATCH_TEST_CHILD"
	if os.Getenv(childVariable) != "" {
		filledFolder(t)
		t.Fatal(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
	parent := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+parent)
	if output, err := child.CombinedOutput(); err == nil || err.Error() != "signal: killed" {
		t.Fatalf("the child ended with %v: %s", err, output)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		left, err := os.ReadDir(parent)
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("%v is left: %v", left, err)
		}
		if len(left) == 0 {
			return
		}
	}
}
