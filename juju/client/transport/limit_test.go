package transport

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestALimitAlsoEndsTheWaitForAnotherCallersRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, answered := NewAnswerLimit(5*time.Second).On(t.Context()), make(chan struct{})
		time.AfterFunc(time.Second, func() { close(answered) })
		if !AwaitRead(ctx, answered) {
			t.Error("a read that ended in time was not awaited")
		}
		if AwaitRead(ctx, make(chan struct{})) {
			t.Error("a read that never ended was taken as done")
		}
		wantError(t, withinLimit(ctx, func(context.Context) error { return nil }), Interrupted, "timed out after 5s")
	})
}
