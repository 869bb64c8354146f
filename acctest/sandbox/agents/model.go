package agents

import (
	"sync"
	"time"

	"github.com/juju/errors"
	"github.com/juju/juju/state"
)

const (
	firstRetry   = 10 * time.Millisecond
	longestRetry = 5 * time.Second
	// quietFailures is how often a step may lose a race before it is logged.
	quietFailures = 3
)

// model is the agents of one model. Delayed steps wait side by side, as those
// of separate agents would, but only one runs at a time.
type model struct {
	agents *Agents
	uuid   string
	wake   chan struct{}

	// Guarded by agents.mu.
	settings  *settings // nil until the model's name is known
	queue     queue
	removals  []task
	busy      bool
	leaders   map[string]string
	followers map[task]map[follower]bool

	// work is held during a step, and guards the rest.
	work         sync.Mutex
	st           *state.State
	info         *state.Model
	storage      storageBackend
	removed      bool
	backdated    bool
	dyingSince   time.Time
	addresses    int
	failures     map[task]int
	timers       map[task]*time.Timer
	waiters      map[task][]task
	machines     map[string]bool // those that have started
	applications map[string]*application
	links        map[string]*link         // by the key of the consuming relation
	watches      map[string]*foreignWatch // by the name of the consumed offer
}

// follower is a task in another model, queued along with the one that it follows.
type follower struct {
	model *model
	task  task
}

func newModel(a *Agents, uuid string) *model {
	return &model{
		agents:       a,
		uuid:         uuid,
		wake:         make(chan struct{}, 1),
		leaders:      map[string]string{},
		followers:    map[task]map[follower]bool{},
		failures:     map[task]int{},
		timers:       map[task]*time.Timer{},
		waiters:      map[task][]task{},
		machines:     map[string]bool{},
		applications: map[string]*application{},
		links:        map[string]*link{},
		watches:      map[string]*foreignWatch{},
	}
}

func (m *model) run() {
	pooled, err := m.agents.Pool.Get(m.uuid)
	if err == nil {
		defer pooled.Release()
		err = m.open(pooled.State)
	}
	if err != nil {
		logger.Errorf("model %s has no agents: %v", m.uuid, err)
		return
	}
	for {
		left, removed := m.step()
		switch {
		case removed:
			return
		case left < 0:
			<-m.wake
		case left > 0:
			select {
			case <-m.wake:
			case <-time.After(left):
			}
		}
	}
}

func (m *model) open(st *state.State) (err error) {
	m.st = st
	if m.info, err = st.Model(); err != nil {
		return err
	}
	if m.storage, err = state.NewStorageBackend(st); err != nil {
		return err
	}
	m.agents.Cache.Remember(m.info)
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	m.settings = m.agents.settingsOf(m.info.Name())
	m.settings.models = append(m.settings.models, m)
	return nil
}

// step runs the next task if it is due. It returns how long to wait before the
// one after, which is negative when there is none.
func (m *model) step() (left time.Duration, removed bool) {
	m.work.Lock()
	defer m.work.Unlock()
	t, left := m.next()
	m.forgetRemoved()
	if left != 0 {
		return left, false
	}
	began := time.Now()
	err := m.do(t)
	logger.Debugf("model %q: %s %s took %v: %v", m.info.Name(), t.kind, t.id, time.Since(began), err)
	// An object that has gone, or has lost one that it needs, has no step to take.
	if err == nil || errors.Is(err, errors.NotFound) {
		delete(m.failures, t)
	} else {
		m.retry(t, err)
	}
	if t != cleanups && !m.removed {
		m.retryCleanups()
	}
	return 0, m.removed
}

func (m *model) next() (t task, left time.Duration) {
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	left = -1
	if !m.settings.paused && !m.queue.empty() {
		t, left = m.queue.pop(m.settings.delay)
	}
	m.busy = left >= 0 || !m.settings.paused && m.racing()
	return t, left
}

// forgetRemoved comes before each step, which may be for something with the name of what was removed.
func (m *model) forgetRemoved() {
	m.agents.mu.Lock()
	removals := m.removals
	m.removals = nil
	m.agents.mu.Unlock()
	for _, t := range removals {
		if t.kind == unitKind {
			m.forgetUnit(t.id)
		} else {
			m.forgetApplication(t.id)
		}
	}
}

func (m *model) do(t task) error {
	switch t.kind {
	case modelKind:
		return m.stepModel()
	case cleanupKind:
		return m.cleanUp()
	case assignmentKind:
		return m.assign(t.id)
	case machineKind:
		return m.stepMachine(t.id)
	case applicationKind:
		return m.stepApplication(t.id)
	case unitKind:
		return m.stepUnit(t.id)
	case relationKind:
		return m.stepRelation(t.id)
	case filesystemKind:
		return m.stepFilesystem(t.id)
	case volumeKind:
		return m.stepVolume(t.id)
	case actionKind:
		return m.stepAction(t.id)
	case upgradeKind:
		return m.followUpgrade()
	case consumedKind:
		return m.stepConsumedOffer(t.id)
	}
	return nil
}

func (m *model) retry(t task, err error) {
	failures := m.failures[t]
	m.failures[t]++
	if failures == quietFailures {
		logger.Warningf("model %q: %s %s: %v", m.info.Name(), t.kind, t.id, err)
	}
	m.touchAfter(t, min(firstRetry<<min(failures, 16), longestRetry))
}

// racing reports whether a step has only just failed, and will soon be tried again.
func (m *model) racing() bool {
	for _, failures := range m.failures {
		if failures <= quietFailures {
			return true
		}
	}
	return false
}

// enqueue needs agents.mu.
func (m *model) enqueue(t task) {
	// Each change to an object is seen a whole delay later. Clean-ups are shared
	// by all objects, and would never run if each new one put them off.
	m.queue.push(t, t.kind != cleanupKind && m.settings != nil && m.settings.delay > 0)
	m.signal()
}

func (m *model) queued(t task) bool {
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	return m.queue.entries[t] != nil
}

func (m *model) signal() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *model) touch(k kind, id string) { m.agents.touch(m.uuid, task{k, id}) }

func (m *model) touchAfter(t task, d time.Duration) {
	if timer := m.timers[t]; timer != nil {
		timer.Stop()
	}
	m.timers[t] = time.AfterFunc(d, func() { m.touch(t.kind, t.id) })
}

// await parks a task until release is called for what it needs.
func (m *model) await(needed, waiter task) { m.waiters[needed] = append(m.waiters[needed], waiter) }

func (m *model) release(needed task) {
	for _, waiter := range m.waiters[needed] {
		m.touch(waiter.kind, waiter.id)
	}
	delete(m.waiters, needed)
}

// follow queues own whenever theirs is queued in another model, or that model goes.
func (m *model) follow(otherUUID string, theirs, own task) {
	m.agents.mu.Lock()
	defer m.agents.mu.Unlock()
	other := m.agents.models[otherUUID]
	if other == nil {
		return
	}
	if other.followers[theirs] == nil {
		other.followers[theirs] = map[follower]bool{}
	}
	other.followers[theirs][follower{m, own}] = true
}

// ignore returns err, unless it is one of the expected ones.
func ignore(err error, expected ...error) error {
	for _, target := range expected {
		if errors.Is(err, target) {
			return nil
		}
	}
	return err
}
