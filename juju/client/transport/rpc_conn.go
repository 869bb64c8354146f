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

// rpcConn is one websocket that carries many calls at once. It stands in for
// Juju's own client, whose calls cannot be cancelled, hang on a silent socket,
// and do not tell a request that was never sent from one whose reply was lost.
type rpcConn struct {
	*socket
	pool     *Pool
	endpoint *endpoint
	outbox   chan []byte
	lastID   atomic.Uint64
	alive    context.Context // its cause is why the connection ended
	end      context.CancelCauseFunc

	// Set by login, before the connection is shared.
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

func (p *Pool) newRPCConn(e *endpoint, sock *socket) (*rpcConn, error) {
	rc := &rpcConn{socket: sock, pool: p, endpoint: e, outbox: make(chan []byte), pending: map[uint64]chan reply{}}
	rc.alive, rc.end = context.WithCancelCause(p.closed)
	if !p.spawn(rc.watch) || !p.spawn(rc.readReplies) || !p.spawn(rc.writeRequests) {
		rc.close(errRetired)
		return nil, errClosed
	}
	return rc, nil
}

// call decodes into result on the caller's own goroutine, so nothing writes to it after call returns.
func (rc *rpcConn) call(ctx context.Context, req request, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	req.ID = rc.lastID.Add(1)
	if req.Params == nil {
		req.Params = struct{}{}
	}
	message, err := json.Marshal(req)
	if err != nil {
		return Errorf(Unclassified, "cannot encode the request %s.%s: %v", req.Facade, req.Method, err)
	}
	replies := rc.expect(req.ID)
	defer rc.forget(req.ID)

	select {
	case rc.outbox <- message:
	case <-rc.alive.Done():
		return &networkError{cause: rc.failure()}
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case r := <-replies:
		return r.decode(req, result)
	case <-rc.alive.Done():
		err = &networkError{cause: rc.failure(), sent: true}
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

func (rc *rpcConn) expect(id uint64) <-chan reply {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.pending[id] = make(chan reply, 1)
	return rc.pending[id]
}

func (rc *rpcConn) forget(id uint64) chan<- reply {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	replies := rc.pending[id]
	delete(rc.pending, id)
	return replies
}

func (rc *rpcConn) readReplies() {
	for {
		var r reply
		if err := rc.ws.ReadJSON(&r); err != nil {
			rc.fail(err)
			return
		}
		if replies := rc.forget(r.ID); replies != nil {
			replies <- r
		}
	}
}

// writeRequests is the only writer, so a full socket blocks no caller and no watchdog.
func (rc *rpcConn) writeRequests() {
	ping, keepAlive := time.NewTicker(rc.pool.timing.ping), time.NewTicker(rc.pool.timing.keepAlive)
	defer ping.Stop()
	defer keepAlive.Stop()
	for {
		var err error
		select {
		case message := <-rc.outbox:
			err = rc.ws.WriteMessage(websocket.TextMessage, message)
		case <-ping.C:
			err = rc.ws.WriteMessage(websocket.PingMessage, nil)
		case <-keepAlive.C:
			err = rc.ws.WriteJSON(request{ID: rc.lastID.Add(1), Facade: "Pinger", Version: 1, Method: "Ping", Params: struct{}{}})
		case <-rc.alive.Done():
			return
		}
		if err != nil {
			rc.fail(err)
			return
		}
	}
}

// watch ends the connection when nothing arrives. A server busy with a slow call still answers pings.
func (rc *rpcConn) watch() {
	defer rc.closeSocket()
	silence := rc.pool.timing.silence
	for sleep(rc.alive, silence-rc.stream.quietFor()) {
		if rc.stream.quietFor() >= silence {
			rc.fail(fmt.Errorf("silent for %s", silence))
		}
	}
}

func (rc *rpcConn) fail(err error) {
	if rc.alive.Err() == nil {
		rc.endpoint.failed(rc.route.address, err)
		rc.close(err)
	}
}

func (rc *rpcConn) close(cause error) {
	rc.end(cause)
	rc.closeSocket()
}

// closeSocket closes the socket normally if the connection was ended on purpose. After a failure it resets the socket,
// so that no request that is still buffered reaches the controller.
func (rc *rpcConn) closeSocket() {
	if cause := context.Cause(rc.alive); errors.Is(cause, errRetired) || errors.Is(cause, context.Canceled) {
		_ = rc.stream.Close()
	} else {
		rc.stream.reset()
	}
}

func (rc *rpcConn) failure() error {
	return fmt.Errorf("lost the connection to %s: %v", rc.route.address, context.Cause(rc.alive))
}

// hold reports whether the connection may take new work, and if so keeps it open until release.
func (rc *rpcConn) hold() bool {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	if rc.retired || rc.alive.Err() != nil {
		return false
	}
	rc.holders++
	return true
}

func (rc *rpcConn) release() {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	if rc.holders--; rc.retired && rc.holders == 0 {
		rc.close(errRetired)
	}
}

// retire makes new calls use a new connection, and closes this one once the calls under way have finished. Only a
// holder may call it.
func (rc *rpcConn) retire() {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.retired = true
}
