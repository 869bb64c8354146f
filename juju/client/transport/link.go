package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/juju/juju/rpc"
)

// link is one websocket that carries many calls at once. It stands in for
// Juju's own client, whose calls cannot be cancelled, hang on a silent socket,
// and do not tell a request that was never sent from one whose reply was lost.
type link struct {
	*socket
	pool     *Pool
	endpoint *endpoint
	outbox   chan []byte
	lastID   atomic.Uint64
	alive    context.Context // its cause is why the link ended
	end      context.CancelCauseFunc

	// Set by login, before the link is shared.
	login   Login
	facades map[string]int

	mu      sync.Mutex
	pending map[uint64]chan reply
	holders int
	retired bool
}

type request struct {
	ID      uint64 `json:"request-id"`
	Facade  string `json:"type"`
	Version int    `json:"version"`
	Object  string `json:"id,omitempty"`
	Method  string `json:"request"`
	Params  any    `json:"params"`
}

type reply struct {
	ID        uint64          `json:"request-id"`
	Error     string          `json:"error"`
	ErrorCode string          `json:"error-code"`
	ErrorInfo map[string]any  `json:"error-info"`
	Response  json.RawMessage `json:"response"`
}

var errRetired = errors.New("the connection was closed")

func (p *Pool) newLink(e *endpoint, sock *socket) (*link, error) {
	l := &link{socket: sock, pool: p, endpoint: e, outbox: make(chan []byte), pending: map[uint64]chan reply{}}
	l.alive, l.end = context.WithCancelCause(p.closed)
	if !p.spawn(l.watch) || !p.spawn(l.readReplies) || !p.spawn(l.writeRequests) {
		l.close(errRetired)
		return nil, errClosed
	}
	return l, nil
}

// call decodes into result on the caller's own goroutine, so nothing writes to it after call returns.
func (l *link) call(ctx context.Context, req request, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	req.ID = l.lastID.Add(1)
	if req.Params == nil {
		req.Params = struct{}{}
	}
	message, err := json.Marshal(req)
	if err != nil {
		return Errorf(Unclassified, "cannot encode the request %s.%s: %v", req.Facade, req.Method, err)
	}
	replies := l.expect(req.ID)
	defer l.forget(req.ID)

	select {
	case l.outbox <- message:
	case <-l.alive.Done():
		return &networkError{cause: l.failure()}
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case r := <-replies:
		return r.decode(req, result)
	case <-l.alive.Done():
		err = &networkError{cause: l.failure(), sent: true}
	case <-ctx.Done():
		err = ctx.Err()
	}
	select {
	case r := <-replies: // it came at the same moment, and a known outcome is worth more
		return r.decode(req, result)
	default:
		return err
	}
}

func (r reply) decode(req request, result any) error {
	if r.Error != "" {
		return &rpc.RequestError{Message: r.Error, Code: r.ErrorCode, Info: r.ErrorInfo}
	}
	if result == nil || len(r.Response) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Response, result); err != nil {
		return Errorf(Unclassified, "cannot decode the reply to %s.%s: %v", req.Facade, req.Method, err)
	}
	return nil
}

func (l *link) expect(id uint64) <-chan reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending[id] = make(chan reply, 1)
	return l.pending[id]
}

func (l *link) forget(id uint64) chan<- reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	replies := l.pending[id]
	delete(l.pending, id)
	return replies
}

func (l *link) readReplies() {
	for {
		var r reply
		if err := l.ws.ReadJSON(&r); err != nil {
			l.fail(err)
			return
		}
		if replies := l.forget(r.ID); replies != nil {
			replies <- r
		}
	}
}

// writeRequests is the only writer, so a full socket blocks no caller and no watchdog.
func (l *link) writeRequests() {
	ping, keepAlive := time.NewTicker(l.pool.timing.ping), time.NewTicker(l.pool.timing.keepAlive)
	defer ping.Stop()
	defer keepAlive.Stop()
	for {
		var err error
		select {
		case message := <-l.outbox:
			err = l.ws.WriteMessage(websocket.TextMessage, message)
		case <-ping.C:
			err = l.ws.WriteMessage(websocket.PingMessage, nil)
		case <-keepAlive.C:
			err = l.ws.WriteJSON(request{ID: l.lastID.Add(1), Facade: "Pinger", Version: 1, Method: "Ping", Params: struct{}{}})
		case <-l.alive.Done():
			return
		}
		if err != nil {
			l.fail(err)
			return
		}
	}
}

// watch ends the link when nothing arrives. A server busy with a slow call still answers pings.
func (l *link) watch() {
	defer l.hangUp()
	silence := l.pool.timing.silence
	for sleep(l.alive, silence-l.stream.quietFor()) {
		if l.stream.quietFor() >= silence {
			l.fail(fmt.Errorf("silent for %s", silence))
		}
	}
}

func (l *link) fail(err error) {
	if l.alive.Err() == nil {
		l.endpoint.failed(l.route.address, err)
		l.close(err)
	}
}

func (l *link) close(cause error) {
	l.end(cause)
	l.hangUp()
}

// hangUp says goodbye only on a link that was ended by choice.
func (l *link) hangUp() {
	if cause := context.Cause(l.alive); errors.Is(cause, errRetired) || errors.Is(cause, context.Canceled) {
		_ = l.stream.Close()
	} else {
		l.stream.abandon()
	}
}

func (l *link) failure() error {
	return fmt.Errorf("lost the connection to %s: %v", l.route.address, context.Cause(l.alive))
}

// hold reports whether the link may take new work, and if so keeps it open until release.
func (l *link) hold() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.retired || l.alive.Err() != nil {
		return false
	}
	l.holders++
	return true
}

func (l *link) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders--; l.retired && l.holders == 0 {
		l.close(errRetired)
	}
}

// retire, called by a holder, sends new work to a new link and lets the calls under way finish.
func (l *link) retire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retired = true
}
