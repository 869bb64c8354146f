package main

import (
	"os"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const sampleInterval = 25 * time.Millisecond

// providerName is as much of the name as the kernel keeps.
const providerName = "terraform-provi"

// usage is what one command cost. It is zero on a system without Linux's /proc.
type usage struct {
	// These are CPU seconds. The controller's include its database and the proxy before it.
	terraform, provider, controller float64
	// peakBytes is the resident memory of the largest provider.
	peakBytes uint64
}

// watchUsage follows a Terraform, which leads the process group of its providers, until the function that it returns is called.
func watchUsage(terraformPID int) (stop func() usage) {
	controller := func() float64 {
		return controllerCPU(processesWhere(func(int) bool { return true }), os.Getpid(), terraformPID)
	}
	inGroup := func(pid int) bool {
		group, err := syscall.Getpgid(pid)
		return err == nil && group == terraformPID
	}
	stopped, result := make(chan struct{}), make(chan usage)
	go func() {
		total, providers := usage{controller: -controller()}, map[int]float64{}
		for {
			for _, p := range processesWhere(inGroup) {
				if p.PID == terraformPID {
					total.terraform = p.CPUTime()
				} else if p.Comm == providerName {
					providers[p.PID], total.peakBytes = p.CPUTime(), max(total.peakBytes, peakBytes(p.PID))
				}
			}
			select {
			case <-time.After(sampleInterval):
			case <-stopped:
				for _, seconds := range providers {
					total.provider += seconds
				}
				total.controller += controller()
				result <- total
				return
			}
		}
	}()
	return func() usage {
		close(stopped)
		return <-result
	}
}

func processesWhere(wanted func(pid int) bool) (found []procfs.ProcStat) {
	all, _ := procfs.AllProcs()
	for _, process := range all {
		if !wanted(process.PID) {
			continue
		}
		if stat, err := process.Stat(); err == nil { // it may just have ended
			found = append(found, stat)
		}
	}
	return found
}

// controllerCPU adds up a process and its descendants, other than Terraform and its own.
func controllerCPU(all []procfs.ProcStat, root, terraformPID int) (seconds float64) {
	for _, p := range all {
		switch {
		case p.PID == root:
			seconds += p.CPUTime()
		case p.PPID == root && p.PID != terraformPID:
			seconds += controllerCPU(all, p.PID, terraformPID)
		}
	}
	return seconds
}

func peakBytes(pid int) uint64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	return status.VmHWM
}
