package juju

import (
	"context"
	"fmt"

	"terraform-provider-juju/juju/client"
)

// A model or a secret whose creation is unconfirmed is stored with its mark in place of
// Juju's ID. Memory would not do: the Delete of a replacement gets that of the new object.

// unmark takes the mark off an object whose ID is known. The object works all the same, so a failure does not taint it.
func (op *operation) unmark(ctx context.Context, mark client.IdempotencyToken, remove func(context.Context) error) {
	if ctx.Err() != nil { // the request landed at the last moment
		var cancel context.CancelFunc
		ctx, cancel = client.LastLook(ctx)
		defer cancel()
	}
	if err := remove(ctx); err != nil {
		op.Warn("", "Could not remove a temporary mark from "+op.subject(),
			fmt.Sprintf("%s\n\nJuju may go on showing the text %q with it, which does no harm.", sentence(err), mark))
	}
}
