// Package agents does, through Juju's state package, the work of the agents and
// workers that a real controller runs for each model.
//
// Every committed transaction names the documents that it wrote. Each becomes a
// task in its model's queue, and a task moves one object one step on. That step
// is a transaction too, so work goes on until nothing is left to write, and then
// the agents sleep. Nothing polls, and nothing reads a whole model.
package agents

import (
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/juju/juju/state"
	"github.com/juju/loggo"
	"github.com/juju/mgo/v3/txn"

	"terraform-provider-juju/acctest/sandbox/actionresults"
)

var logger = loggo.GetLogger("sandbox.agents")

// Config is what the agents need.
type Config struct {
	Pool *state.StatePool
	// Cache hears of models that come and go.
	Cache interface {
		Remember(*state.Model)
		Forget(modelUUID string) error
	}
	Charms interface {
		Archive(name string, revision int) (id string, archive []byte, err error)
	}
	// Delay is how long a step takes in a model with no delay of its own.
	Delay time.Duration
	// ActionResults are what actions return in place of their parameters.
	ActionResults actionresults.File
}

// Agents works for all the models of a controller.
type Agents struct {
	Config

	// mu guards these maps, the settings in them and every model's queue. It is
	// never held across a call to Juju.
	mu       sync.Mutex
	models   map[string]*model    // by UUID
	settings map[string]*settings // by model name
}

// New returns agents with no model yet.
func New(config Config) *Agents {
	return &Agents{Config: config, models: map[string]*model{}, settings: map[string]*settings{}}
}

// Adopt starts the agents of a model that was made before Changed was listening.
func (a *Agents) Adopt(modelUUID string) {
	m := newModel(a, modelUUID)
	a.mu.Lock()
	a.models[modelUUID] = m
	a.mu.Unlock()
	go m.run()
}

// Leaders maps a model's applications to their leaders.
func (a *Agents) Leaders(modelUUID string) map[string]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.models[modelUUID]; m != nil {
		return maps.Clone(m.leaders)
	}
	return nil
}

// Changed queues the work that a committed transaction calls for.
func (a *Agents) Changed(ops []txn.Op) {
	for _, op := range ops {
		id, _ := op.Id.(string)
		if op.Insert == nil && op.Update == nil && !op.Remove {
			continue
		}
		if op.C == "models" && op.Insert != nil {
			a.Adopt(id)
		}
		uuid, id, _ := strings.Cut(id, ":")
		if t, ok := taskFor(op, id); ok {
			if op.Remove && (op.C == "units" || op.C == "applications") {
				a.noteRemoval(uuid, t)
			}
			a.touch(uuid, t)
		}
	}
}

func (a *Agents) noteRemoval(modelUUID string, t task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.models[modelUUID]; m != nil {
		m.removals = append(m.removals, t)
	}
}

func (a *Agents) touch(modelUUID string, t task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.models[modelUUID]; m != nil {
		m.enqueue(t)
		for f := range m.followers[t] {
			f.model.enqueue(f.task)
		}
	}
}

type kind string

const (
	modelKind       kind = "model"
	cleanupKind     kind = "clean-up"
	assignmentKind  kind = "assignment"
	machineKind     kind = "machine"
	applicationKind kind = "application"
	unitKind        kind = "unit"
	relationKind    kind = "relation"
	filesystemKind  kind = "filesystem"
	volumeKind      kind = "volume"
	actionKind      kind = "action"
	consumedKind    kind = "consumed offer"
	upgradeKind     kind = "upgrade"
	// offerKind and statusKind have no work of their own: other models follow them.
	offerKind  kind = "offer"
	statusKind kind = "application status"
)

// task names an object that may have a step to take.
type task struct {
	kind kind
	id   string
}

// kinds lists the collections whose documents have the ID of their object.
var kinds = map[string]kind{
	"models":             modelKind,
	"modelEntityRefs":    modelKind,
	"machines":           machineKind,
	"containerRefs":      machineKind,
	"applications":       applicationKind,
	"units":              unitKind,
	"relations":          relationKind,
	"filesystems":        filesystemKind,
	"volumes":            volumeKind,
	"actions":            actionKind,
	"remoteApplications": consumedKind,
	"applicationOffers":  offerKind,
}

func taskFor(op txn.Op, id string) (task, bool) {
	switch op.C {
	case "cleanups":
		return cleanups, op.Insert != nil
	case "settings": // "e" is the model's config, which has its version
		return task{upgradeKind, ""}, id == "e" && op.Update != nil
	case "assignUnits":
		return task{assignmentKind, id}, op.Insert != nil
	case "storageattachments": // u#UNIT#STORAGE
		unit, _, _ := strings.Cut(strings.TrimPrefix(id, "u#"), "#")
		return task{unitKind, unit}, true
	case "filesystemAttachments": // HOST:FILESYSTEM
		_, filesystem, _ := strings.Cut(id, ":")
		return task{filesystemKind, filesystem}, true
	case "volumeattachments": // HOST:VOLUME
		_, volume, _ := strings.Cut(id, ":")
		return task{volumeKind, volume}, true
	}
	k, ok := kinds[op.C]
	return task{k, id}, ok
}
