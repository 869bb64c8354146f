package agents

import (
	"slices"
	"time"

	"github.com/juju/errors"
	"github.com/juju/juju/core/secrets"
	"github.com/juju/juju/state"
	stateerrors "github.com/juju/juju/state/errors"
	"github.com/juju/mgo/v3"
	"github.com/juju/mgo/v3/bson"
)

var cleanups = task{kind: cleanupKind}

// cleanUp runs Juju's clean-ups, and comes back for those that failed or are
// set for later, as the steps of a forced removal are.
func (m *model) cleanUp() error {
	began := time.Now()
	// Secrets are all in the internal backend, which has no content elsewhere to delete.
	if err := m.st.Cleanup(func(*secrets.URI, int) error { return nil }); err != nil {
		return err
	}
	if m.queued(cleanups) {
		return nil
	}
	session := m.st.MongoSession().Copy()
	defer session.Close()
	var next struct {
		Kind string    `bson:"kind"`
		When time.Time `bson:"when"`
	}
	switch err := session.DB("juju").C("cleanups").Find(bson.M{"model-uuid": m.uuid}).Sort("when").One(&next); {
	case errors.Is(err, mgo.ErrNotFound):
		return nil
	case err != nil:
		return err
	case next.When.Before(began):
		return errors.Errorf("%q is not done yet", next.Kind)
	}
	m.touchAfter(cleanups, time.Until(next.When)+time.Millisecond)
	return nil
}

// retryCleanups follows any other step, which may have removed what held them up.
func (m *model) retryCleanups() {
	if m.failures[cleanups] > 0 {
		m.failures[cleanups] = 1
		m.touchAfter(cleanups, firstRetry)
	}
}

// stepModel removes a dying model once it is empty.
func (m *model) stepModel() error {
	if err := m.info.Refresh(); err != nil || m.info.Life() == state.Alive {
		return err
	}
	if m.info.Life() == state.Dying {
		err := m.st.ProcessDyingModel()
		if errors.Is(err, stateerrors.ModelNotEmptyError) {
			if !m.outOfTime() {
				return nil
			}
		} else if err != nil {
			return err
		}
	}
	for key := range m.links {
		if err := m.unlink(key); err != nil {
			return err
		}
	}
	if err := m.st.RemoveDyingModel(); err != nil {
		return err
	}
	m.retire()
	return m.agents.Cache.Forget(m.uuid)
}

// outOfTime reports whether a forced removal has reached its timeout, after
// which the model goes with whatever it still holds.
func (m *model) outOfTime() bool {
	timeout := m.info.DestroyTimeout()
	if !m.info.ForceDestroyed() || timeout == nil {
		return false
	}
	if m.dyingSince.IsZero() {
		m.dyingSince = time.Now()
		m.touchAfter(task{kind: modelKind}, *timeout)
	}
	return time.Since(m.dyingSince) >= *timeout
}

func (m *model) retire() {
	m.removed = true
	for _, timer := range m.timers {
		timer.Stop()
	}
	for name := range m.watches {
		m.unwatch(name)
	}
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	delete(m.agents.models, m.uuid)
	m.settings.models = slices.DeleteFunc(m.settings.models, func(other *model) bool { return other == m })
	for _, followers := range m.followers {
		for f := range followers {
			f.model.enqueue(f.task)
		}
	}
}
