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

// otherPlanWait is how long one resource's plan waits for another's. Terraform plans first the resources that one refers to.
// It plans the others at the same time, such as one that is named by a literal string, so they may come a moment later.
const otherPlanWait = 2 * time.Second

// awaitOtherPlan returns once isPlanned is true, or after otherPlanWait.
func awaitOtherPlan(ctx context.Context, isPlanned func() bool) {
	ctx, cancel := context.WithTimeout(ctx, otherPlanWait)
	defer cancel()
	for !isPlanned() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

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
	awaitOtherPlan(ctx, func() bool {
		for _, kind := range kinds {
			if config, found = op.findPlannedObject(kind, name); found {
				break
			}
		}
		return found
	})
	return config, found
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
