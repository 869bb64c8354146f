//go:build !linux

package command

import "syscall"

// endWithParent can ask for nothing on these systems.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }
