package agents

import (
	"github.com/juju/errors"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
	stateerrors "github.com/juju/juju/state/errors"
)

// stepRelation moves units into a live relation and out of any other. The last
// one to leave a dying relation removes it.
func (m *model) stepRelation(key string) error {
	relation, err := m.st.KeyRelation(key)
	if errors.Is(err, errors.NotFound) {
		m.release(task{relationKind, key})
		return m.unlink(key)
	} else if err != nil {
		return err
	}
	if err := m.stepLink(relation); err != nil {
		return err
	}
	open := relation.Life() == state.Alive && !relation.Suspended()
	for _, endpoint := range relation.Endpoints() {
		app := m.applications[endpoint.ApplicationName]
		if app == nil {
			continue
		}
		for _, u := range app.units {
			if err := m.moveUnit(relation, u, open); err != nil {
				return err
			}
		}
	}
	if relation.Life() != state.Alive {
		m.release(task{relationKind, key})
		return nil
	}
	return reportRelation(relation)
}

func (m *model) moveUnit(relation *state.Relation, u *unit, open bool) error {
	if u.failed || u.scopes[relation.Id()] == open {
		return nil
	}
	if open {
		return m.enter(relation, u)
	}
	if err := leave(relation, u.Unit); err != nil {
		return err
	}
	delete(u.scopes, relation.Id())
	return nil
}

// enter puts a unit in a relation's scope, which also makes its subordinate.
func (m *model) enter(relation *state.Relation, u *unit) error {
	member, err := relation.Unit(u.Unit)
	if err != nil {
		return err
	}
	valid, err := member.Valid()
	if err == nil && valid {
		err = member.EnterScope(nil)
	}
	if errors.Is(err, stateerrors.ErrCannotEnterScopeYet) {
		return m.awaitSubordinates(u, relation)
	}
	if ignore(err, stateerrors.ErrCannotEnterScope) != nil {
		return err
	}
	u.scopes[relation.Id()] = true
	if isContainerScoped(relation) {
		return m.watchSubordinates(u, relation)
	}
	return nil
}

// awaitSubordinates parks a relation until a dying subordinate has made room for a new one.
func (m *model) awaitSubordinates(u *unit, relation *state.Relation) error {
	if err := u.Refresh(); err != nil {
		return err
	}
	for _, name := range u.SubordinateNames() {
		m.await(task{unitKind, name}, task{relationKind, relation.String()})
	}
	return nil
}

// watchSubordinates has a unit's subordinates look again when the relation ends.
func (m *model) watchSubordinates(u *unit, relation *state.Relation) error {
	if err := u.Refresh(); err != nil {
		return ignore(err, errors.NotFound)
	}
	for _, name := range u.SubordinateNames() {
		m.await(task{relationKind, relation.String()}, task{unitKind, name})
	}
	return nil
}

func leave(relation *state.Relation, u *state.Unit) error {
	member, err := relation.Unit(u)
	if err != nil {
		return err
	}
	return member.LeaveScope()
}

// reportRelation sets the status that a leader would.
func reportRelation(relation *state.Relation) error {
	wanted := status.StatusInfo{Status: status.Joined}
	if relation.Suspended() {
		wanted = status.StatusInfo{Status: status.Suspended, Message: relation.SuspendedReason()}
	} else if relation.UnitCount() == 0 {
		return nil
	}
	if current, err := relation.Status(); err != nil || current.Status == wanted.Status {
		return err
	}
	return relation.SetStatus(wanted)
}
