package client

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// Locks serialises operations that are known to race in the controller. The zero value is ready to use.
type Locks struct {
	mu   sync.Mutex
	held map[string]chan struct{}
}

// Lock waits for the lock that the words name. They also appear in the error if ctx ends first.
func (l *Locks) Lock(ctx context.Context, words ...string) (release func(), err error) {
	key := strings.Join(words, " ")
	l.mu.Lock()
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	lock, ok := l.held[key]
	if !ok {
		lock = make(chan struct{}, 1)
		l.held[key] = lock
	}
	l.mu.Unlock()

	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for another resource that is busy with %s: %w", key, ctx.Err())
	}
}

// memo remembers one answer for each key for the whole run. Failures are not remembered.
type memo[V any] struct {
	locks   Locks
	answers sync.Map
}

func (m *memo[V]) get(ctx context.Context, key string, fetch func() (V, error)) (V, error) {
	var none V
	release, err := m.locks.Lock(ctx, key)
	if err != nil {
		return none, err
	}
	defer release()
	if answer, ok := m.answers.Load(key); ok {
		return answer.(V), nil
	}
	answer, err := fetch()
	if err != nil {
		return none, err
	}
	m.answers.Store(key, answer)
	return answer, nil
}
