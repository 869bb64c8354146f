package main

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const memoryInterval = 25 * time.Millisecond

// watchMemory follows the providers in a process group. The function that it
// returns ends the watch, and gives the peak resident bytes of the largest. That
// is zero on a system without Linux's /proc.
func watchMemory(group int) (peak func() int64) {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		var highest int64
		for {
			entries, _ := os.ReadDir("/proc")
			for _, entry := range entries {
				if pid, err := strconv.Atoi(entry.Name()); err == nil && inGroup(pid, group) {
					status, _ := os.ReadFile("/proc/" + entry.Name() + "/status") // it may just have ended
					highest = max(highest, providerPeak(string(status)))
				}
			}
			select {
			case <-stop:
				result <- highest
				return
			case <-time.After(memoryInterval):
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}

func inGroup(pid, group int) bool {
	own, err := syscall.Getpgid(pid)
	return err == nil && own == group
}

// providerPeak reads a process's status file, and gives zero unless it is a provider's.
func providerPeak(status string) int64 {
	// The kernel keeps 15 characters of a name.
	if !strings.HasPrefix(status, "Name:\tterraform-provi") {
		return 0
	}
	_, rest, _ := strings.Cut(status, "\nVmHWM:")
	number, _, _ := strings.Cut(rest, "kB")
	kibibytes, _ := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	return kibibytes << 10
}
