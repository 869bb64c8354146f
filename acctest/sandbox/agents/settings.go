package agents

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/juju/errors"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/control"
)

const settleTimeout = 45 * time.Second

// settings is what tests have asked for the models of one name. It outlasts them.
type settings struct {
	models   []*model
	delay    time.Duration
	paused   bool
	orderly  bool
	statuses map[string]control.UnitStatus // by unit or application
	leaders  map[string]string             // by application
	runs     map[run]int
}

type run struct{ receiver, action string }

// settingsOf needs a.mu.
func (a *Agents) settingsOf(name string) *settings {
	if a.settings[name] == nil {
		a.settings[name] = &settings{
			delay:    a.Delay,
			statuses: map[string]control.UnitStatus{},
			leaders:  map[string]string{},
			runs:     map[run]int{},
		}
	}
	return a.settings[name]
}

// configure changes the settings for a model name, and returns the models that have it.
func (a *Agents) configure(name string, change func(*settings)) []*model {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.settingsOf(name)
	change(s)
	for _, m := range s.models {
		m.signal()
	}
	return slices.Clone(s.models)
}

// betweenSteps runs do for each model while its agents are at rest.
func betweenSteps(models []*model, do func(*model) error) error {
	for _, m := range models {
		m.work.Lock()
		var err error
		if !m.removed {
			m.forgetRemoved()
			err = do(m)
		}
		m.work.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// SetDelay sets how long each step takes, for the steps already waiting too.
func (a *Agents) SetDelay(request control.AgentDelay) {
	a.configure(request.Model, func(s *settings) { s.delay = request.Delay })
}

// Pause stops a model's agents, and waits for the step that is running.
func (a *Agents) Pause(name string) {
	_ = betweenSteps(a.configure(name, func(s *settings) { s.paused = true }), func(*model) error { return nil })
}

// Resume undoes Pause.
func (a *Agents) Resume(name string) {
	a.configure(name, func(s *settings) { s.paused = false })
}

// NumberInOrder makes TakeTurn hold for the models of a name.
func (a *Agents) NumberInOrder(name string) {
	a.configure(name, func(s *settings) { s.orderly = true })
}

// TakeTurn waits until an orderly model is between steps, and keeps it there until end is called.
func (a *Agents) TakeTurn(modelUUID string) (end func()) {
	a.mu.Lock()
	m := a.models[modelUUID]
	orderly := m != nil && m.settings != nil && m.settings.orderly
	a.mu.Unlock()
	if !orderly {
		return func() {}
	}
	m.work.Lock()
	return sync.OnceFunc(m.work.Unlock)
}

// Settle waits until a model's agents have nothing to do.
func (a *Agents) Settle(name string) error {
	for deadline := time.Now().Add(settleTimeout); !a.settled(name); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("the agents of model %q are still at work after %v", name, settleTimeout)
		}
	}
	return nil
}

func (a *Agents) settled(name string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.settingsOf(name)
	return !slices.ContainsFunc(s.models, func(m *model) bool { return m.busy || !s.paused && !m.queue.empty() })
}

// SetUnitStatus sets the status of a unit, or of all units of an application.
func (a *Agents) SetUnitStatus(request control.UnitStatus) error {
	known := []control.Status{control.Active, control.Blocked, control.Waiting, control.Maintenance, control.Error}
	if !slices.Contains(known, request.Status) {
		return fmt.Errorf("status %q is not one of %q", request.Status, known)
	}
	if !names.IsValidUnit(request.Unit) && !names.IsValidApplication(request.Unit) {
		return fmt.Errorf("%q names neither a unit nor an application", request.Unit)
	}
	models := a.configure(request.Model, func(s *settings) {
		maps.DeleteFunc(s.statuses, func(name string, _ control.UnitStatus) bool { return applicationOf(name) == request.Unit })
		s.statuses[request.Unit] = request
	})
	return betweenSteps(models, func(m *model) error { return m.reportAll(request.Unit) })
}

func (m *model) reportAll(target string) error {
	for name, u := range m.application(cmp.Or(applicationOf(target), target)).units {
		if name == target || u.ApplicationName() == target {
			if err := ignore(m.report(u), errors.NotFound); err != nil {
				return err
			}
			m.touch(unitKind, name)
		}
	}
	return nil
}

func (m *model) statusFor(unitName string) control.UnitStatus {
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	statuses := m.settings.statuses
	return cmp.Or(statuses[unitName], statuses[applicationOf(unitName)], control.UnitStatus{Status: control.Active})
}

// SetLeader makes a unit the leader whenever it is there.
func (a *Agents) SetLeader(request control.Unit) error {
	app, err := names.UnitApplication(request.Unit)
	if err != nil {
		return err
	}
	return betweenSteps(a.configure(request.Model, func(s *settings) { s.leaders[app] = request.Unit }), func(m *model) error {
		m.elect(app)
		return nil
	})
}

// ActionRuns counts the times that an action has begun.
func (a *Agents) ActionRuns(request control.Action) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.settingsOf(request.Model).runs[run{request.Receiver, request.Action}]
}
