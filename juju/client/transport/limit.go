package transport

import (
	"context"
	"sync/atomic"
	"time"
)

// AnswerLimit is for reads that are not worth a long wait, such as those of plan checks. Each Read under it gets a
// short timeout, and once one has timed out the later ones fail at once.
type AnswerLimit struct {
	each   time.Duration
	silent atomic.Pointer[error]
}

// NewAnswerLimit returns a limit that gives each Read that much time.
func NewAnswerLimit(each time.Duration) *AnswerLimit { return &AnswerLimit{each: each} }

type answerLimitKey struct{}

// On puts the reads that are made with the returned context under the limit.
func (l *AnswerLimit) On(ctx context.Context) context.Context {
	return context.WithValue(ctx, answerLimitKey{}, l)
}

// AwaitRead waits for a read that another caller is making, for no longer than
// a Read of its own could take. After false, such a Read fails at once.
func AwaitRead(ctx context.Context, done <-chan struct{}) bool {
	return withinLimit(ctx, func(ctx context.Context) error {
		started := time.Now()
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ContextError(ctx, started, "last cause: no reply from the controller yet")
		}
	}) == nil
}

func withinLimit(ctx context.Context, read func(context.Context) error) error {
	limit, ok := ctx.Value(answerLimitKey{}).(*AnswerLimit)
	if !ok {
		return read(ctx)
	}
	if earlier := limit.silent.Load(); earlier != nil {
		return *earlier
	}
	ctx, cancel := context.WithTimeout(ctx, limit.each)
	defer cancel()
	err := read(ctx)
	if Is(err, Interrupted, Unreachable) {
		limit.silent.Store(&err)
	}
	return err
}
