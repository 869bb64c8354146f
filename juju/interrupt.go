package juju

import (
	"context"
	"os"
	"os/signal"
)

// watchInterrupt returns a context that ends at Ctrl-C, which a terminal sends
// to providers too. Terraform's own request to stop is not enough: "apply" and
// "destroy" do not make it while they plan, and it misses operations that begin after it.
func watchInterrupt() context.Context {
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt) // for as long as the process runs
	return ctx
}

// untilInterrupt makes Ctrl-C call cancel. The function that it returns takes cancel's place.
func (r *run) untilInterrupt(cancel context.CancelFunc) context.CancelFunc {
	if r.interrupted == nil {
		return cancel
	}
	stop := context.AfterFunc(r.interrupted, cancel)
	return func() {
		stop()
		cancel()
	}
}
