package juju

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
)

// checkBaseChange tells what a new base does to subordinates, on a controller that gives them their principal's.
func checkBaseChange(ctx context.Context, op *lifecycle.Operation, live *client.Application) error {
	base := op.GetString(charmBase)
	if base == "" || !op.HasChange(charmBase) {
		return nil
	}
	if withCharm, err := op.Model.Can(ctx, transport.BaseWithCharm); err != nil || withCharm {
		return err
	}
	if live.Subordinate && !op.Config.At(charmPath).IsEmpty() {
		return lifecycle.AttributeError(charmBase, client.ErrBaseOfPrincipal)
	}
	status, err := op.Model.Status(ctx)
	if err != nil {
		return err
	}
	for _, name := range status.SubordinatesOf(live.Name) {
		subordinate, err := op.Model.Application(ctx, name)
		if err != nil {
			return err
		}
		declared, err := op.Model.CharmOf(ctx, subordinate)
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("This controller records %s for a principal's subordinates too. Their charms and units stay as they are.", base)
		if !declared.RunsOn(base) { // this is no error, since the same apply may refresh the subordinate first
			detail = fmt.Sprintf("The subordinate's charm does not support %s. Unless it is refreshed first, the apply will fail.", base)
		}
		op.AddWarning(charmBase, fmt.Sprintf("The new base of %s also goes to subordinate %q", op.Subject(), name), detail)
	}
	return nil
}
