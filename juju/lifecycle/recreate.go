package lifecycle

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-juju/juju/client"
)

// recreateCoordinator keeps the Delete and the Create of one name apart. When an object moves to another
// address without a `moved` block, as in a list under `count`, Terraform runs both at once.
type recreateCoordinator struct {
	createdByID sync.Map
	turns       client.Locks
	// inTheWay has the Operation.identity of each existing object whose name made a Create fail.
	inTheWay Names
}

// event is a context that ends when something happens.
type event struct {
	context.Context
	fire context.CancelFunc
}

// created returns the event that fires when this run creates an object with the operation's ID.
func (c *recreateCoordinator) created(op *Operation) event {
	ctx, cancel := context.WithCancel(context.Background())
	found, _ := c.createdByID.LoadOrStore([2]string{op.resource.Kind, op.GetString("id")}, event{ctx, cancel})
	return found.(event)
}

// takeTurn waits until no object of that kind and name is being created or deleted, and keeps it so until done is called.
func (c *recreateCoordinator) takeTurn(ctx context.Context, kind, name string) (done func(), err error) {
	return c.turns.Lock(ctx, kind, strconv.Quote(strings.ToLower(name)))
}

// inTurn runs the Create or the Delete of one of the controller's own objects, which may take several calls. Were they
// to overlap, the Delete of a Kubernetes cloud could take the service account that the Create has just set up.
func (c *recreateCoordinator) inTurn(ctx context.Context, op *Operation, do Func) error {
	if r := op.resource; r.UniqueName && !r.InModel {
		done, err := c.takeTurn(ctx, r.Kind, r.Name(op.NewState))
		if err != nil {
			return err
		}
		defer done()
	}
	return do(ctx, op)
}

func (c *recreateCoordinator) create(ctx context.Context, op *Operation, create Func) error {
	err := AwaitOthers(func(ctx context.Context, op *Operation) error { return c.inTurn(ctx, op, create) })(ctx, op)
	if err == nil && op.resource.UniqueName {
		c.created(op).fire()
	}
	if existing, taken := errors.AsType[*client.AlreadyExistsError](err); taken {
		c.inTheWay.Add(op.identity(existing.ID))
	}
	return err
}

// requireSuccessor refuses a Delete if a Create of the same name has already given up waiting for it. Otherwise the run
// would end with neither object. Whatever delayed the Delete is finished by now, so the next apply can run it first.
func (c *recreateCoordinator) requireSuccessor(op *Operation) error {
	if c.inTheWay.Has(op.identity(op.GetString("id"))) && c.created(op).Err() == nil {
		return errors.New("it is kept, because another resource with the same name was to replace it, and creating that one has " +
			"already failed in this run, while the name was still in use. Apply again, or add a `moved` block if only the " +
			"resource's address has changed")
	}
	return nil
}

// delete stops as soon as this run has created the object again, since it would otherwise wait for the new object to
// disappear.
func (c *recreateCoordinator) delete(ctx context.Context, op *Operation, remove Func) error {
	created := c.created(op)
	if created.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(created, cancel)()
	if err := c.inTurn(ctx, op, remove); created.Err() == nil {
		return err
	}
	return nil
}
