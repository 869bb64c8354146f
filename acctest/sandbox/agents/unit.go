package agents

import (
	"cmp"
	"maps"
	"slices"

	"github.com/juju/charm/v12"
	"github.com/juju/errors"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
	stateerrors "github.com/juju/juju/state/errors"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/sandbox/control"
)

// unit is a unit whose agent has started.
type unit struct {
	*state.Unit
	// failed is set while a hook has failed, which stops all other hooks.
	failed bool
	// scopes holds the IDs of the relations that the unit has entered, or has no place in.
	scopes map[int]bool
}

func applicationOf(unitName string) string {
	name, _ := names.UnitApplication(unitName) // "" for what is no unit's name
	return name
}

// started returns a unit if its agent has started, and otherwise nil.
func (m *model) started(name string) *unit {
	if app := m.applications[applicationOf(name)]; app != nil {
		return app.units[name]
	}
	return nil
}

func (m *model) stepUnit(name string) error {
	u, err := m.st.Unit(name)
	if err != nil {
		return err
	}
	if u.Life() == state.Dead {
		return u.Remove()
	}
	agent := m.started(name)
	if agent != nil {
		agent.Unit = u
		if err := m.resolve(agent); err != nil || agent.failed {
			return err
		}
	} else if m.isKubernetes() {
		if can, err := m.podCanStart(u); err != nil || !can {
			return err
		}
	}
	if err := m.detachStorage(u); err != nil {
		return err
	}
	switch {
	case u.Life() == state.Dying:
		return m.stopUnit(u)
	case agent == nil:
		return m.startUnit(u)
	}
	if err := m.useCharm(u); err != nil || u.IsPrincipal() {
		return err
	}
	return m.followPrincipal(u)
}

// forgetUnit runs when one is removed. A pod's name may be used again.
func (m *model) forgetUnit(name string) {
	if app := m.applications[applicationOf(name)]; app != nil {
		delete(app.units, name)
		m.elect(applicationOf(name))
		m.touch(statusKind, applicationOf(name))
	}
	m.release(task{unitKind, name})
}

func (m *model) startUnit(u *state.Unit) error {
	self, app := task{unitKind, u.Name()}, m.application(u.ApplicationName())
	if app.charmURL == "" {
		m.await(task{applicationKind, u.ApplicationName()}, self)
		return nil
	}
	if m.isKubernetes() {
		if err := m.startPod(u); err != nil {
			return err
		}
	} else if machine, err := u.AssignedMachineId(); err != nil || !m.machineReady(machine, self) {
		return ignore(err, errors.NotAssigned)
	}
	if err := m.useCharm(u); err != nil {
		return err
	}
	agent := &unit{Unit: u, scopes: map[int]bool{}}
	if err := m.report(agent); err != nil {
		return err
	}
	app.units[u.Name()] = agent
	m.elect(u.ApplicationName())
	m.release(self)
	return nil
}

func (m *model) useCharm(u *state.Unit) error {
	wanted := m.application(u.ApplicationName()).charmURL
	if current := u.CharmURL(); current != nil && *current == wanted {
		return nil
	}
	return u.SetCharmURL(wanted)
}

// report gives a unit the status that was set for it, and lets its relations catch up.
func (m *model) report(u *unit) error {
	wanted := m.statusFor(u.Name())
	if u.failed && wanted.Status == control.Error { // the hook runs and fails again, which gives the error a new time
		if err := u.SetAgentStatus(status.StatusInfo{Status: status.Executing}); err != nil {
			return err
		}
	}
	u.failed = wanted.Status == control.Error
	agent := status.StatusInfo{Status: status.Idle}
	if u.failed {
		agent = status.StatusInfo{Status: status.Error, Message: cmp.Or(wanted.Message, `hook failed: "install"`)}
	} else if err := u.SetStatus(status.StatusInfo{Status: status.Status(wanted.Status), Message: wanted.Message}); err != nil {
		return err
	}
	if err := u.SetAgentStatus(agent); err != nil {
		return err
	}
	m.touch(statusKind, u.ApplicationName())
	return m.touchRelations(u.Unit)
}

func (m *model) touchRelations(u *state.Unit) error {
	app, err := u.Application()
	if err != nil || app.RelationCount() == 0 {
		return err
	}
	relations, err := app.Relations()
	for _, relation := range relations {
		m.touch(relationKind, relation.String())
	}
	return err
}

// resolve answers "juju resolved": the failed hook now succeeds.
func (m *model) resolve(u *unit) error {
	if u.Resolved() == state.ResolvedNone {
		return nil
	}
	m.agents.mu.Lock()
	m.settings.statuses[u.Name()] = control.UnitStatus{Status: control.Active}
	m.agents.mu.Unlock()
	if err := m.report(u); err != nil {
		return err
	}
	return u.ClearResolved()
}

// followPrincipal ends a subordinate that no live relation ties to a live principal.
func (m *model) followPrincipal(u *state.Unit) error {
	name, _ := u.PrincipalName()
	principal, err := m.st.Unit(name)
	if err != nil {
		return err
	}
	app, err := u.Application()
	if err != nil {
		return err
	}
	relations, err := app.Relations()
	if err != nil {
		return err
	}
	ties := func(relation *state.Relation) bool {
		_, err := relation.Endpoint(principal.ApplicationName())
		return err == nil && relation.Life() == state.Alive && isContainerScoped(relation)
	}
	if principal.Life() == state.Alive && slices.ContainsFunc(relations, ties) {
		return nil
	}
	return u.Destroy()
}

func isContainerScoped(relation *state.Relation) bool {
	return slices.ContainsFunc(relation.Endpoints(), func(e state.Endpoint) bool { return e.Scope == charm.ScopeContainer })
}

func (m *model) stopUnit(u *state.Unit) error {
	for _, name := range u.SubordinateNames() {
		subordinate, err := m.st.Unit(name)
		if err == nil {
			err = subordinate.Destroy()
		}
		if ignore(err, errors.NotFound) != nil {
			return err
		}
	}
	relations, err := u.RelationsInScope()
	if err != nil {
		return err
	}
	for _, relation := range relations {
		if err := leave(relation, u); err != nil {
			return err
		}
	}
	// Subordinates and storage attachments write to the unit as they go.
	return ignore(u.EnsureDead(), stateerrors.ErrUnitHasSubordinates, stateerrors.ErrUnitHasStorageAttachments)
}

// elect keeps an application's leader for as long as it exists, unless another was asked for.
func (m *model) elect(appName string) {
	var units map[string]*unit
	if app := m.applications[appName]; app != nil {
		units = app.units
	}
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	switch wanted := m.settings.leaders[appName]; {
	case len(units) == 0:
		delete(m.leaders, appName)
	case units[wanted] != nil:
		m.leaders[appName] = wanted
	case units[m.leaders[appName]] == nil:
		m.leaders[appName] = slices.MinFunc(slices.Collect(maps.Values(units)), func(a, b *unit) int {
			return a.UnitTag().Number() - b.UnitTag().Number()
		}).Name()
	}
}
