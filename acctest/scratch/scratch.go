// Package scratch makes temporary folders that go when this process does, even
// if it is killed or a test's timeout ends it.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// watchdog removes "$0" once its standard input closes, which the kernel sees to however this
// process ends. It tries again because the process's children may still be writing there.
const watchdog = `read -r _
for _ in 1 2 3 4 5; do rm -rf -- "$0" && exit; sleep 1; done
exit 1`

// Folder makes a temporary folder. The function remove may be called more than once.
func Folder(prefix string) (dir string, remove func() error, err error) {
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	cmd := exec.Command("/bin/sh", "-c", watchdog, dir)
	// In a group of its own, the watchdog outlives a signal to ours.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, sync.OnceValue(func() error {
		if err := errors.Join(lifeline.Close(), cmd.Wait()); err != nil {
			return fmt.Errorf("removing %s: %w", dir, err)
		}
		return nil
	}), nil
}
