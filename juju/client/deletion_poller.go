package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/readcache"
	"terraform-provider-juju/juju/client/transport"
)

// deletionPollPause keeps a steady stream of new waiters from causing polls without a break.
const deletionPollPause = 50 * time.Millisecond

// deletionPoller waits for objects to be deleted, with one bulk call for all waiters. Polling the status instead would
// make a destroy quadratic, because a status is as large as the model.
type deletionPoller[K comparable] struct {
	// ask returns each object's error, which is nil if it exists.
	ask     func(context.Context, []K) ([]error, error)
	answers *readcache.Cache[map[K]error]

	awaited sync.Map // a set of *K, so that two waiters for one object stay apart
}

func newDeletionPoller[K comparable](
	writes readcache.WriteCounter, ask func(context.Context, []K) ([]error, error),
) *deletionPoller[K] {
	r := &deletionPoller[K]{ask: ask}
	r.answers = readcache.New(writes, r.fetch)
	return r
}

// awaitGone returns once the controller says "not found" of an object. described names it in a timeout.
func (r *deletionPoller[K]) awaitGone(ctx context.Context, key K, described string) error {
	r.awaited.Store(&key, true)
	defer r.awaited.Delete(&key)
	return r.answers.Await(ctx, func(answers map[K]error) (bool, string, error) {
		switch failure := answers[key]; {
		case transport.IsMissing(failure):
			return true, "", nil
		case failure == nil, transport.Is(failure, transport.NotFound, transport.Dying): // a part of it has gone first
			return false, described + " to be removed", nil
		default:
			return false, "", failure
		}
	})
}

func (r *deletionPoller[K]) fetch(ctx context.Context) (map[K]error, error) {
	time.Sleep(deletionPollPause)
	var keys []K
	for key := range r.awaited.Range {
		keys = append(keys, *key.(*K))
	}
	failures, err := r.ask(ctx, keys)
	if err != nil {
		return nil, err
	}
	if len(failures) != len(keys) {
		return nil, fmt.Errorf("the controller was asked about %d objects, and returned %d results", len(keys), len(failures))
	}
	answers := make(map[K]error, len(keys))
	for i, key := range keys {
		answers[key] = failures[i]
	}
	return answers, nil
}

// bulkErrors makes a bulk call that changes nothing, and keeps only each item's error.
func (m *Model) bulkErrors(ctx context.Context, facade, method string, args any) (failures []error, err error) {
	err = m.session.Read(ctx, func(conn *transport.Conn) error {
		reply, err := call[params.ErrorResults](conn, facade, method, args)
		failures = make([]error, len(reply.Results))
		for i, item := range reply.Results {
			if item.Error != nil {
				failures[i] = item.Error
			}
		}
		// An item's retryable error repeats the call.
		return errors.Join(append(slices.Clone(failures), err)...)
	})
	if len(failures) > 0 && !IsUnanswered(err) {
		return failures, nil
	}
	return nil, m.notFoundIfModelGone(ctx, err)
}
