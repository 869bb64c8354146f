package transport

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/juju/names/v5"
)

const maxRedirects = 3

// Session is the shared connection to the controller or to one model. It outlives any one socket.
type Session struct {
	pool       *Pool
	isModel    bool
	uuid       string
	generation atomic.Uint64
	lastLogin  atomic.Pointer[Login]

	mu       sync.Mutex
	endpoint *endpoint // the pool's, until a redirect names another
	rpc      *rpcConn
	dial     *sharedDial
}

// sharedDial is a connection in the making. It belongs to no caller, so none can cancel it.
type sharedDial struct {
	done chan struct{}
	rpc  *rpcConn
	err  error
}

// Generation grows when each attempt to write starts and again when it ends, whatever its outcome.
func (s *Session) Generation() uint64 { return s.generation.Load() }

// Login returns what the controller said at login, and logs in if need be.
func (s *Session) Login(ctx context.Context) (Login, error) {
	var login Login
	err := s.Read(ctx, func(c *Conn) error {
		login = c.rpc.login
		return nil
	})
	return login, err
}

// Can reports whether the server has a capability, and logs in if need be.
func (s *Session) Can(ctx context.Context, capability Capability) (bool, error) {
	login, err := s.sessionFor(capability).knownLogin(ctx)
	return login.Capabilities[capability], err
}

// Require returns a NotSupported error if the server lacks a capability, and logs in if need be.
func (s *Session) Require(ctx context.Context, capability Capability) error {
	login, err := s.sessionFor(capability).knownLogin(ctx)
	if err != nil {
		return err
	}
	return login.Require(capability)
}

// knownLogin needs no connection once there has been a login, so that asking for a capability cannot fail an operation
// whose time ran out just as its change was made.
func (s *Session) knownLogin(ctx context.Context) (Login, error) {
	if login := s.lastLogin.Load(); login != nil {
		return *login, nil
	}
	return s.Login(ctx)
}

// Capabilities returns what Can says of each capability.
func (s *Session) Capabilities(ctx context.Context) (Capabilities, error) {
	controller, err := s.pool.controller.Login(ctx)
	if err != nil {
		return nil, err
	}
	own, err := s.Login(ctx)
	return combine(controller.Capabilities, own.Capabilities), err
}

// sessionFor returns the session whose login tells of a capability.
func (s *Session) sessionFor(capability Capability) *Session {
	if capability.OfModel() {
		return s
	}
	return s.pool.controller
}

// root is the path under which the controller serves this session.
func (s *Session) root() string {
	if s.isModel {
		return "/model/" + s.uuid
	}
	return ""
}

func (s *Session) currentEndpoint() *endpoint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.endpoint
}

// acquire returns a logged-in connection, which the caller must release.
func (s *Session) acquire(ctx context.Context) (*rpcConn, error) {
	if s.isModel && !names.IsValidModel(s.uuid) {
		return nil, Errorf(ModelGone, "no model has the UUID %q", s.uuid)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rc, dial := s.connOrDial(ctx)
	if rc != nil {
		return s.recordLogin(rc), nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-dial.done:
	}
	if dial.err != nil {
		return nil, dial.err
	}
	if !dial.rpc.hold() {
		return nil, &networkError{cause: errors.New("the connection closed right after login")}
	}
	return s.recordLogin(dial.rpc), nil
}

func (s *Session) recordLogin(rc *rpcConn) *rpcConn {
	s.lastLogin.Store(&rc.login)
	if !s.isModel {
		s.pool.controllerUUID.Store(&rc.login.ControllerUUID)
	}
	return rc
}

func (s *Session) connOrDial(ctx context.Context) (*rpcConn, *sharedDial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rpc != nil && s.rpc.hold() {
		return s.rpc, nil
	}
	if s.dial != nil {
		return nil, s.dial
	}
	dial := &sharedDial{done: make(chan struct{})}
	if s.pool.spawn(func() { s.runDial(ctx, dial) }) {
		s.dial = dial
	} else {
		dial.err = errClosed
		close(dial.done)
	}
	return nil, dial
}

// runDial takes only the logger from the first caller's context.
func (s *Session) runDial(caller context.Context, dial *sharedDial) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(caller))
	defer cancel()
	defer context.AfterFunc(s.pool.closed, cancel)()

	dial.rpc, dial.err = s.connect(ctx)
	s.mu.Lock()
	s.rpc, s.dial = dial.rpc, nil
	s.mu.Unlock()
	close(dial.done)
}

// connect dials and logs in until that works, fails for good, or the pool closes.
func (s *Session) connect(ctx context.Context) (*rpcConn, error) {
	redirects := 0
	for attempt := 0; ; attempt++ {
		e := s.currentEndpoint()
		rc, err := s.connectOnce(ctx, e)
		if err == nil {
			tflog.Debug(ctx, "Logged in to Juju", map[string]any{"address": rc.route.address.String(), "model": s.uuid})
			return rc, nil
		}
		if ctx.Err() != nil {
			return nil, errClosed
		}
		if moved, ok := errors.AsType[*redirect](err); ok && redirects < maxRedirects {
			redirects++
			s.mu.Lock()
			s.endpoint = moved.to
			s.mu.Unlock()
			continue
		}
		why, ok := retryable(err)
		if !ok {
			return nil, err
		}
		timeLeft := e.timeLeft(s.pool.settings.connectionTimeout)
		if timeLeft <= 0 {
			return nil, e.unreachable(s.pool.settings.connectionTimeout)
		}
		tflog.Info(ctx, "Connecting to Juju again", map[string]any{"reason": why.reason, "model": s.uuid, "addresses": e.report()})
		sleep(ctx, min(s.pool.timing.retry.delay(attempt), timeLeft))
	}
}

func (s *Session) connectOnce(ctx context.Context, e *endpoint) (*rpcConn, error) {
	p := s.pool
	select {
	case p.dialSlots <- struct{}{}:
		defer func() { <-p.dialSlots }()
	case <-ctx.Done():
		return nil, errClosed
	}
	limit := min(p.timing.handshake, max(e.timeLeft(p.settings.connectionTimeout), p.timing.recheck))
	sock, err := p.race(ctx, e, s.root(), limit)
	if err != nil {
		return nil, err
	}
	rc, err := p.newRPCConn(e, sock)
	if err != nil {
		return nil, err
	}
	if err := s.logIn(ctx, rc); err != nil {
		if _, ok := retryable(err); ok {
			e.failed(rc.route.address, err)
		}
		rc.close(errRetired)
		return nil, err
	}
	return rc, nil
}

// interrupted describes an operation that ran out of time, with the state of each address.
func (s *Session) interrupted(ctx context.Context, started time.Time, last error) error {
	cause := LastCause(last)
	if last == nil {
		cause = "last cause: no reply from the controller yet"
	}
	return ContextError(ctx, started, cause, "addresses: "+s.currentEndpoint().report())
}
