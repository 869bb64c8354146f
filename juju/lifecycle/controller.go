package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// controllerKey holds the UUID of the controller that an object was last seen on. State from before it was recorded has none.
const controllerKey shim.PrivateKey[string] = "controller_uuid"

// wrongControllerError says that the provider is connected to another controller than the one that the state describes.
type wrongControllerError struct{ stored, current string }

func (e *wrongControllerError) Error() string {
	return fmt.Sprintf("its state belongs to another controller, with the UUID %s, but the provider is connected to controller "+
		"%s. Nothing was changed. Check the provider block and the JUJU_* environment variables. If the new controller replaces "+
		"the old one, set accept_controller_uuid in the provider block, or JUJU_ACCEPT_CONTROLLER_UUID, to %[2]s",
		e.stored, e.current)
}

func isWrongController(err error) bool {
	_, is := errors.AsType[*wrongControllerError](err)
	return is
}

// verifyController fails if the object is stored for another controller. There, an object of the same name is not ours, and
// a missing one is no proof that ours is gone. The exception is an object whose model this controller has under the same
// UUID, as after a migration or through JAAS.
func (op *Operation) verifyController(ctx context.Context) error {
	stored := controllerKey.Get(op.Request)
	if stored == "" || op.isLocal() {
		return nil
	}
	if op.Meta.Controller.UUID() == "" {
		if _, err := op.Meta.Controller.Login(ctx); err != nil {
			return err
		}
	}
	current := op.Meta.Controller.UUID()
	if current == stored || strings.EqualFold(current, op.Meta.AcceptedController) {
		return nil
	}
	if model := op.storedModelUUID(); client.IsModelUUID(model) {
		if _, err := op.Meta.Controller.Model(ctx, model); err == nil || client.IsUnanswered(err) {
			return err
		}
	}
	return &wrongControllerError{stored, current}
}

func (op *Operation) storedModelUUID() string {
	for _, attribute := range []string{"model_uuid", "uuid"} {
		if op.PriorState.Has(attribute) {
			return op.PriorState.At(attribute).AsString()
		}
	}
	return ""
}

func (op *Operation) isLocal() bool {
	return op.resource.IsLocal != nil && op.resource.IsLocal(op.NewState)
}

// recordController follows an operation that has reached the controller, so it makes no call.
func (op *Operation) recordController() {
	if uuid := op.Meta.Controller.UUID(); uuid != "" && !op.isLocal() {
		controllerKey.Set(op.Request, uuid)
	}
}
