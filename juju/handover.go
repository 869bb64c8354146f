package juju

import (
	"context"
	"errors"
	"sync"
	"time"

	"terraform-provider-juju/juju/client"
)

// handovers orders the Delete and the Create of one object. When it moves to
// another address without a `moved` block, as in a list under `count`, Terraform runs both at once.
type handovers struct{ byObject sync.Map }

type handover struct{ deleting, deleted, remade event }

// event happens once.
type event struct {
	context.Context
	happen context.CancelFunc
}

func newEvent() event {
	ctx, cancel := context.WithCancel(context.Background())
	return event{ctx, cancel}
}

func (h *handovers) of(kind, id string) *handover {
	found, _ := h.byObject.LoadOrStore([2]string{kind, id}, &handover{newEvent(), newEvent(), newEvent()})
	return found.(*handover)
}

// deleteStartWait is how long a Create that meets a namesake waits for this run to start deleting it.
const deleteStartWait = 2 * time.Second

func (h *handovers) create(ctx context.Context, op *operation, create action) error {
	err := create(ctx, op)
	if taken, ok := errors.AsType[*client.AlreadyExistsError](err); ok && h.of(op.kind, taken.ID).awaitDeleted(ctx) {
		err = create(ctx, op)
	}
	if err == nil {
		h.of(op.kind, op.text("id")).remade.happen()
	}
	return err
}

func (h *handover) awaitDeleted(ctx context.Context) bool {
	select {
	case <-h.deleting.Done():
	case <-time.After(deleteStartWait):
		return false
	case <-ctx.Done():
		return false
	}
	select {
	case <-h.deleted.Done():
		return true
	case <-ctx.Done():
		return false
	}
}

// delete stops once this run has made the object anew, or it would wait for the new one to go.
func (h *handovers) delete(ctx context.Context, op *operation, remove action) error {
	object := h.of(op.kind, op.text("id"))
	if object.remade.Err() != nil {
		return nil
	}
	object.deleting.happen()
	defer object.deleted.happen()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(object.remade, cancel)()
	if err := remove(ctx, op); object.remade.Err() == nil {
		return err
	}
	return nil
}
