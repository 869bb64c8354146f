package juju

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
)

// checkBaseChange is for Juju 2.9, where changing a principal's base also changes that of its subordinates. It warns about
// each.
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
		detail := fmt.Sprintf("On this version of Juju, changing a principal's base also sets the base of its subordinates "+
			"to %s. Their charms and units stay as they are.", base)
		if !declared.RunsOn(base) { // this is no error, since the same apply may refresh the subordinate first
			detail = fmt.Sprintf("The subordinate's charm does not support %s. Unless the subordinate is refreshed first, "+
				"the apply will fail.", base)
		}
		op.AddWarning(charmBase, fmt.Sprintf("The new base of %s also applies to subordinate %q", op.Subject(), name), detail)
	}
	return nil
}
