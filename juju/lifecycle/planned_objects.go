package lifecycle

import (
	"context"
	"sync"
	"time"

	"terraform-provider-juju/juju/shim"
)

// plannedObjects holds the configurations of the objects that this run plans to make or change. A check that does not find
// an object on the controller looks here.
type plannedObjects struct {
	byName        sync.Map // by objectKey
	byPredecessor sync.Map // by the ID of the object that each replaces
}

// objectKey has the model as the configuration writes it, which is "" while it is unknown or if the type is in no model.
type objectKey struct{ kind, model, name string }

// plannedObjectWait is how long a check waits for an object to be planned. Terraform plans first what a resource refers to,
// but an object that is named by plain text is planned alongside, and may come a moment later.
const plannedObjectWait = 2 * time.Second

func (op *Operation) recordPlannedObject() {
	r := op.resource
	if op.Replacing {
		op.Meta.plannedObjects.byPredecessor.Store(op.predecessor.At("id").AsString(), op.Config)
	}
	key := objectKey{kind: r.Kind, name: r.Name(op.NewState)}
	if r.InModel {
		key.model = op.Config.At(ModelAttribute(op.Config)).AsString()
	}
	op.Meta.plannedObjects.byName.Store(key, op.Config)
}

// PlansToChange reports whether this run makes or changes an object of that name, of one of the kinds, each a Resource.Kind.
// An object in another model than op.Model does not count.
func (op *Operation) PlansToChange(ctx context.Context, name string, kinds ...string) bool {
	_, found := op.awaitPlannedObject(ctx, name, kinds...)
	return found
}

func (op *Operation) awaitPlannedObject(ctx context.Context, name string, kinds ...string) (config shim.Value, found bool) {
	ctx, cancel := context.WithTimeout(ctx, plannedObjectWait)
	defer cancel()
	for {
		for _, kind := range kinds {
			if config, found = op.findPlannedObject(kind, name); found {
				return config, true
			}
		}
		select {
		case <-ctx.Done():
			return config, false
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (op *Operation) findPlannedObject(kind, name string) (config shim.Value, found bool) {
	for stored, value := range op.Meta.plannedObjects.byName.Range {
		key := stored.(objectKey)
		if key.kind == kind && key.name == name && (key.model == "" || op.Model != nil && op.Model.GoesBy(key.model)) {
			return value.(shim.Value), true
		}
	}
	return config, false
}

func (c *plannedObjects) successorOf(id string) (config shim.Value, found bool) {
	value, found := c.byPredecessor.Load(id)
	config, _ = value.(shim.Value)
	return config, found
}
