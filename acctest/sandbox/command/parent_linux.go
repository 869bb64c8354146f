package command

import "syscall"

// endWithParent has the command told when the sandbox is killed. It would otherwise wait for a controller that has gone.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
