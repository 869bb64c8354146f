package lifecycle

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/client"
)

// RemoveToken takes the idempotency token off a model or a secret, once Juju has returned its ID. The object works with the
// token on it, so a failure is only a warning and does not taint it.
//
// Until then the token stands in for Juju's ID in the resource's own. It is not kept in private
// state, because during a replacement Terraform passes Delete the new object's private state.
func (op *Operation) RemoveToken(ctx context.Context, token client.IdempotencyToken, remove func(context.Context) error) {
	if ctx.Err() != nil { // the creation succeeded just as the time ran out
		var cancel context.CancelFunc
		ctx, cancel = client.LastLook(ctx)
		defer cancel()
	}
	if err := remove(ctx); err != nil {
		op.AddWarning("", "Could not remove a temporary marker from "+op.Subject(),
			fmt.Sprintf("%s\n\nThe provider added the text %q when it created the object, to recognise it if the controller's "+
				"reply was lost. Juju may keep showing that text, which does no harm.", FormatDetail(err), token))
	}
}
