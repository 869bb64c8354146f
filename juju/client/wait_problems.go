package client

import (
	"regexp"
	"strings"
	"time"
)

// Cause is why a unit may never become ready without help.
type Cause int

const (
	HookFailed Cause = iota + 1
	ImageNotPulled
	ContainerFailed
	MachineFailed
	// OtherError is any error of a unit's agent that is not a hook's, such as a failure to find it a machine.
	OtherError
	// PodNotRunning is not an error in Juju's eyes, since a cluster may take minutes to add a node.
	PodNotRunning
)

// Problem is a unit that may never become ready without help.
type Problem struct {
	Unit  Unit
	Cause Cause
}

// Juju passes on Kubernetes' reasons only as text.
var (
	imageMessage       = regexp.MustCompile(`OCI image pull error|ImagePullBackOff|ErrImage|InvalidImageName`)
	unscheduledMessage = regexp.MustCompile(`^\d+/\d+ nodes are available`)
)

// causeOf returns zero for a unit that has no problem.
func (s *Status) causeOf(unit Unit) Cause {
	inError, onPod := unit.Status == "error" || unit.AgentStatus == "error", s.full.Model.Type == "caas"
	switch machine, _ := s.machine(unit.Machine); {
	case inError && strings.HasPrefix(unit.message(), "hook failed"):
		return HookFailed
	case inError && onPod && imageMessage.MatchString(unit.message()):
		return ImageNotPulled
	case inError && onPod:
		return ContainerFailed
	case inError:
		return OtherError
	case machine.InstanceStatus.Status == "provisioning error":
		return MachineFailed
	case onPod && (unit.lacksAgent() || unscheduledMessage.MatchString(unit.Message)):
		return PodNotRunning
	}
	return 0
}

const (
	// oldErrorLasts is how long an error that is older than the wait must last. The same apply may have corrected it, and
	// Juju takes up to five minutes to run a failed hook again.
	oldErrorLasts = 6 * time.Minute
	// passingErrorLasts is the same for a new error of a container or a machine. Those often fail once as they start, and
	// are started again.
	passingErrorLasts = time.Minute
)

// errorHistory decides which errors end a wait. It compares Juju's timestamps only with each other, so the controller's
// clock need not agree with ours.
type errorHistory struct {
	// initial holds the problems in the first status, by unit. It is nil until then.
	initial map[string]Problem
	// since says when each problem of the latest status was first seen.
	since map[problemKey]time.Time
}

type problemKey struct {
	unit  string
	cause Cause
}

// fatal takes the problems of each status in turn, and returns those that are new or have lasted.
func (h *errorHistory) fatal(problems []Problem, now time.Time) (fatal []Problem) {
	if h.initial == nil {
		h.initial = map[string]Problem{}
		for _, problem := range problems {
			h.initial[problem.Unit.Name] = problem
		}
	}
	earlier := h.since
	h.since = map[problemKey]time.Time{}
	for _, problem := range problems {
		key := problemKey{problem.Unit.Name, problem.Cause}
		since, seen := earlier[key]
		if !seen {
			since = now
		}
		h.since[key] = since
		if problem.Cause != PodNotRunning && now.Sub(since) >= h.mustLast(problem) {
			fatal = append(fatal, problem)
		}
	}
	return fatal
}

func (h *errorHistory) mustLast(problem Problem) time.Duration {
	initial := h.initial[problem.Unit.Name]
	// Only a hook's timestamp shows a new failure. Kubernetes keeps rewording the error of a pod that it is about to replace.
	failedAgain := problem.Cause == HookFailed && !problem.Unit.agentSince.Equal(initial.Unit.agentSince)
	switch {
	case problem.Cause == initial.Cause && !failedAgain:
		return oldErrorLasts
	case problem.Cause == ContainerFailed, problem.Cause == MachineFailed:
		return passingErrorLasts
	}
	return 0
}
