package transport

import (
	"context"
	"errors"
	"sync"
	"time"
)

// maxStagger bounds the start of the last address, however many there are.
const maxStagger = 600 * time.Millisecond

type dialResult struct {
	address address
	socket  *socket
	err     error
}

// race returns a socket to the first address that answers within limit. It fails once each address has.
func (p *Pool) race(ctx context.Context, e *endpoint, root string, limit time.Duration) (*socket, error) {
	ctx, cancel := context.WithCancel(ctx)
	var runners sync.WaitGroup
	defer runners.Wait()
	defer cancel()

	addresses := e.order()
	stagger := min(p.timing.stagger, maxStagger/time.Duration(len(addresses)))
	results := make(chan dialResult)
	started := 0
	next := time.NewTimer(0)
	defer next.Stop()

	var distrusted <-chan time.Time
	for failed := map[address]bool{}; len(failed) < len(addresses); {
		select {
		case <-next.C:
			if started < len(addresses) {
				a := addresses[started]
				runners.Go(func() { p.dialUntilDone(ctx, e, a, root, limit, results) })
				started++
				next.Reset(stagger)
			}
		case r := <-results:
			if r.err == nil {
				e.won(r.address)
				return r.socket, nil
			}
			e.failed(r.address, r.err)
			failed[r.address] = true
			next.Reset(0)
			// Once the CA has proved right, a wrong certificate only means that the address is somebody else's.
			if distrusted == nil && isCertificateError(r.err) && !e.hasAnswered() {
				distrusted = time.After(p.timing.grace)
			}
		case <-distrusted:
			return nil, e.untrusted()
		case <-ctx.Done():
			return nil, errClosed
		}
	}
	if distrusted != nil {
		return nil, e.untrusted()
	}
	return nil, &networkError{cause: errors.New("no address of the controller answers")}
}

// dialUntilDone tries one address again and again, so that one that comes back need not wait for a silent one.
func (p *Pool) dialUntilDone(
	ctx context.Context, e *endpoint, a address, root string, limit time.Duration, results chan<- dialResult,
) {
	e.trying(a)
	for attempt := 0; ; attempt++ {
		sock, err := p.network.openSocket(ctx, e.trust, a, root, limit)
		if refusal, ok := errors.AsType[*statusError](err); ok && refusal.code >= 500 {
			e.markAnswered()
		}
		select {
		case results <- dialResult{a, sock, err}:
		case <-ctx.Done():
			if sock != nil {
				_ = sock.stream.Close()
			}
			return
		}
		if err == nil || !sleep(ctx, min(p.timing.retry.delay(attempt), maxStagger)) {
			return
		}
	}
}

// Probe is the result of one try at one address.
type Probe struct {
	Address string
	Elapsed time.Duration
	Err     error
}

// Probe tries every known address once, all at the same time, without logging in.
func (p *Pool) Probe(ctx context.Context) []Probe {
	addresses := p.home.order()
	probes := make([]Probe, len(addresses))
	var runners sync.WaitGroup
	for i, a := range addresses {
		runners.Go(func() {
			started := time.Now()
			sock, err := p.network.openSocket(ctx, p.home.trust, a, "", min(p.timing.handshake, p.settings.connectionTimeout))
			probes[i] = Probe{Address: a.String(), Elapsed: time.Since(started), Err: err}
			if err == nil {
				_ = sock.stream.Close()
			}
		})
	}
	runners.Wait()
	return probes
}
