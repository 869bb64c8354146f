package lifecycle

import (
	"context"
	"errors"
	"sync"
	"time"

	"terraform-provider-juju/juju/client"
)

// recreateCoordinator orders the Delete and the Create of one object. When an object moves to another
// address without a `moved` block, as in a list under `count`, Terraform runs both at once.
type recreateCoordinator struct{ byObject sync.Map }

// recreation tracks one object. Each context ends when the event that it is named after happens.
type recreation struct{ deleteStarted, deleted, created event }

type event struct {
	context.Context
	fire context.CancelFunc
}

func newEvent() event {
	ctx, cancel := context.WithCancel(context.Background())
	return event{ctx, cancel}
}

func (c *recreateCoordinator) of(op *Operation, id string) *recreation {
	found, _ := c.byObject.LoadOrStore([2]string{op.resource.Kind, id}, &recreation{newEvent(), newEvent(), newEvent()})
	return found.(*recreation)
}

// deleteStartWait is how long a Create whose name is taken waits for this run to start deleting the existing object.
const deleteStartWait = 2 * time.Second

func (c *recreateCoordinator) create(ctx context.Context, op *Operation, create Func) error {
	err := create(ctx, op)
	if existing, ok := errors.AsType[*client.AlreadyExistsError](err); ok && c.of(op, existing.ID).awaitDeleted(ctx) {
		err = create(ctx, op)
	}
	if err == nil {
		c.of(op, op.GetString("id")).created.fire()
	}
	return err
}

func (r *recreation) awaitDeleted(ctx context.Context) bool {
	select {
	case <-r.deleteStarted.Done():
	case <-time.After(deleteStartWait):
		return false
	case <-ctx.Done():
		return false
	}
	select {
	case <-r.deleted.Done():
		return true
	case <-ctx.Done():
		return false
	}
}

// delete stops as soon as this run has created the object again, or it would wait for the new one to go.
func (c *recreateCoordinator) delete(ctx context.Context, op *Operation, remove Func) error {
	object := c.of(op, op.GetString("id"))
	if object.created.Err() != nil {
		return nil
	}
	object.deleteStarted.fire()
	defer object.deleted.fire()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(object.created, cancel)()
	if err := remove(ctx, op); object.created.Err() == nil {
		return err
	}
	return nil
}
