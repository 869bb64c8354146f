package client

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Goal says when applications are ready.
type Goal struct {
	// Applications is empty for all that the model has.
	Applications []string
	// Statuses lists the workload statuses that count as ready.
	Statuses []string
	// Settle is how long every unit must stay ready, with no hook run.
	Settle time.Duration
	// FailOnError ends the wait as soon as a unit is in error.
	FailOnError bool
}

// readiness says how far one status is from a Goal.
type readiness struct {
	absent    []string // applications
	obstacles []string
	failed    []Unit
	idleSince map[string]time.Time // by unit
}

func (g Goal) readiness(s *Status) readiness {
	applications := g.Applications
	if len(applications) == 0 {
		applications = slices.Sorted(maps.Keys(s.full.Applications))
	}
	found := readiness{idleSince: map[string]time.Time{}}
	for _, name := range applications {
		if !s.HasApplication(name) {
			found.absent = append(found.absent, name)
			found.obstacles = append(found.obstacles, name+" (does not exist)")
		} else if missing := s.pendingUnits(name); missing > 0 {
			found.obstacles = append(found.obstacles, fmt.Sprintf("%s (%d of its units yet to be added)", name, missing))
		}
		for _, unit := range s.units[name] {
			found.idleSince[unit.Name] = unit.agentSince
			if unit.Status == "error" || unit.AgentStatus == "error" {
				found.failed = append(found.failed, unit)
			}
			if obstacle := g.obstacle(s, unit); obstacle != "" {
				found.obstacles = append(found.obstacles, obstacle)
			}
		}
	}
	return found
}

// obstacle describes a unit that is not ready, and is "" for one that is.
func (g Goal) obstacle(s *Status, unit Unit) string {
	switch machine, _ := s.machine(unit.Machine); {
	case unit.Dying:
		return unit.String() + ", which is being removed"
	case machine.InstanceStatus.Status == "provisioning error":
		return fmt.Sprintf("%s, whose machine failed to start: %s", unit, machine.InstanceStatus.Info)
	case unit.AgentStatus != "idle" || !slices.Contains(g.Statuses, unit.Status):
		return unit.String()
	case unit.refreshing:
		return unit.String() + ", which still runs its old charm"
	}
	return ""
}

// Await waits until the goal is met. It calls progress whenever the description of what is not ready changes.
func (m *Model) Await(ctx context.Context, goal Goal, progress func(waitingFor string)) error {
	var (
		window     = newRetryWindow()
		previous   readiness
		quietSince time.Time
		reported   string
	)
	wanted := strings.Join(goal.Statuses, " or ") + " and idle"
	return m.status.Await(ctx, func(s *Status) (bool, string, error) {
		now := goal.readiness(s)
		switch {
		case goal.FailOnError && len(now.failed) > 0:
			return false, "", &UnitsFailedError{now.failed}
		case len(now.absent) > 0 && window.expired():
			return false, "", &NotFoundError{"application", now.absent[0]}
		}
		// An agent's timestamp reveals a hook that ran between two polls.
		hookRan := !maps.EqualFunc(previous.idleSince, now.idleSince, time.Time.Equal)
		if quietSince.IsZero() || len(previous.obstacles) > 0 || hookRan {
			quietSince = time.Now()
		}
		previous = now
		waitingFor := fmt.Sprintf("the units to stay %s for %s", wanted, goal.Settle)
		if len(now.obstacles) > 0 {
			waitingFor = fmt.Sprintf("these to be %s:\n  %s", wanted, strings.Join(now.obstacles, "\n  "))
		}
		if waitingFor != reported {
			reported = waitingFor
			progress(waitingFor)
		}
		return len(now.obstacles) == 0 && time.Since(quietSince) >= goal.Settle, waitingFor, nil
	})
}

// UnitsFailedError ends a wait that met units in error.
type UnitsFailedError struct{ Units []Unit }

func (e *UnitsFailedError) Error() string { return "a unit is in error: " + DescribeUnits(e.Units) }
