package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-juju/juju/client"
)

// recreateCoordinator keeps the Delete and the Create of one name apart. When an object moves to another
// address without a `moved` block, as in a list under `count`, Terraform runs both at once.
type recreateCoordinator struct {
	createdByID, turnByName, newNameByOld sync.Map
	// inTheWay holds the identity of each object because of which a Create has failed.
	inTheWay Names
}

// event is a context that ends when something happens.
type event struct {
	context.Context
	fire context.CancelFunc
}

// created returns the event of this run giving the operation's ID to an object.
func (c *recreateCoordinator) created(op *Operation) event {
	ctx, cancel := context.WithCancel(context.Background())
	found, _ := c.createdByID.LoadOrStore([2]string{op.resource.Kind, op.GetString("id")}, event{ctx, cancel})
	return found.(event)
}

// takeTurn waits until no object of that kind and name is being created or deleted, and keeps it so until done is called.
func (c *recreateCoordinator) takeTurn(ctx context.Context, kind, name string) (done func(), err error) {
	found, _ := c.turnByName.LoadOrStore([2]string{kind, strings.ToLower(name)}, make(chan struct{}, 1))
	turn := found.(chan struct{})
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for another resource that is busy with %s %q: %w", kind, name, ctx.Err())
	}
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

// requireSuccessor refuses a Delete that comes too late for the Create that waited for it, since the run would end with
// neither object. What held the Delete back is gone by now, so the next apply starts with it.
func (c *recreateCoordinator) requireSuccessor(op *Operation) error {
	if c.inTheWay.Has(op.identity(op.GetString("id"))) && c.created(op).Err() == nil {
		return errors.New("it is kept, because the resource that was to take over its name came first in this run, and failed. " +
			"Apply again, or add a `moved` block if only its address has changed")
	}
	return nil
}

// delete stops as soon as this run has created the object again, or it would wait for the new one to go.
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

// awaitConfiguredModel is useConfiguredModel for a Create. Terraform does not know that a model which is named by a
// plain string comes first, so this waits for a juju_model of that name to be made, settings and all.
func awaitConfiguredModel(ctx context.Context, op *Operation) error {
	err := op.useConfiguredModel(ctx)
	if ModelAttribute(op.Config) == "model_uuid" {
		return err
	}
	if client.IsNotFound(err) {
		return BlockedIfMissing(fmt.Errorf("%w. If this configuration creates it, refer to its juju_model, "+
			"so that Terraform makes that first", err))
	}
	if err != nil {
		return err
	}
	done, err := op.Meta.recreates.takeTurn(ctx, "model", op.Model.Name)
	if err == nil {
		done()
	}
	return err
}

// CheckRename refuses names that go round in a circle, such as two that are swapped. Each object would wait for the next
// to give up its name. Whichever of them is planned last finds the circle.
func (op *Operation) CheckRename() error {
	from, to := op.PriorState.At("name").AsString(), op.GetString("name")
	if from == "" || to == "" || from == to {
		return nil
	}
	key := func(name string) [3]string { return [3]string{op.resource.Kind, op.Model.UUID, name} }
	renames := &op.Meta.recreates.newNameByOld
	renames.Store(key(from), to)
	var circle []string
	for name := from; !slices.Contains(circle, name); {
		next, renamed := renames.Load(key(name))
		if !renamed {
			return nil
		}
		circle, name = append(circle, name), next.(string)
		if name == from {
			slices.Sort(circle)
			return AttributeError("name", fmt.Errorf("the %ss %s exchange their names, and Juju gives a name to only one "+
				"at a time. Apply an unused name for one of them first", op.resource.Kind, JoinTruncated(circle)))
		}
	}
	return nil
}
