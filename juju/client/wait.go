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
	// FailOnError ends the wait on an error that is newer than the wait, or that lasts.
	FailOnError bool
}

// readiness says how far one status is from a Goal.
type readiness struct {
	absent    []string // applications
	obstacles []string
	problems  []Problem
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
			if cause := s.causeOf(unit); cause != 0 {
				found.problems = append(found.problems, Problem{unit, cause})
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
	switch cause := s.causeOf(unit); {
	case unit.Dying:
		return unit.String() + ", which is being removed"
	case cause == MachineFailed:
		machine, _ := s.machine(unit.Machine)
		return fmt.Sprintf("%s, whose machine failed to start: %s", unit, machine.InstanceStatus.Info)
	case cause != 0 || unit.AgentStatus != "idle" || !slices.Contains(g.Statuses, unit.Status):
		return unit.String()
	case unit.refreshing:
		return unit.String() + ", which still runs its old charm"
	}
	return ""
}

// Await waits until the goal is met. It calls progress whenever the description of what is not ready changes.
// With an error, it returns the problems that ended the wait or that it last saw.
func (m *Model) Await(ctx context.Context, goal Goal, progress func(waitingFor string)) (problems []Problem, err error) {
	var (
		window     = newRetryWindow()
		history    errorHistory
		previous   readiness
		quietSince time.Time
		reported   string
	)
	wanted := strings.Join(goal.Statuses, " or ") + " and idle"
	err = m.status.Await(ctx, func(s *Status) (bool, string, error) {
		now := goal.readiness(s)
		problems = now.problems
		switch fatal := history.fatal(problems, time.Now()); {
		case goal.FailOnError && len(fatal) > 0:
			problems = fatal
			failed := &UnitsFailedError{}
			for _, problem := range fatal {
				failed.described = append(failed.described, goal.obstacle(s, problem.Unit))
			}
			return false, "", failed
		case len(now.absent) > 0 && window.expired():
			problems = nil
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
	return problems, err
}

// UnitsFailedError ends a wait that met units in error.
type UnitsFailedError struct{ described []string }

func (e *UnitsFailedError) Error() string {
	return "a unit is in error: " + strings.Join(e.described, ", ")
}
