// Package transport finds a Juju controller, keeps shared connections to it,
// and repeats what fails for a retryable reason. It alone retries, and it alone
// reads error codes and texts.
package transport

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/juju/loggo"
	"golang.org/x/net/http/httpproxy"
)

// maxDials caps the logins under way at once: a burst of them times out on a busy controller.
const maxDials = 4

// Pool holds the connections to one controller and its models.
type Pool struct {
	settings   *Settings
	timing     timing
	network    network
	home       *endpoint
	controller *Session
	dialSlots  chan struct{}
	// controllerUUID is set by the first login to the controller.
	controllerUUID atomic.Pointer[string]

	closed  context.Context
	close   context.CancelFunc
	workers sync.WaitGroup

	mu     sync.Mutex
	models map[string]*Session
}

// Juju's libraries log to stderr, which Terraform copies to its log, and their messages quote arguments.
var silenceJujuLogs = sync.OnceFunc(loggo.DefaultContext().ResetWriters)

// New returns a pool for the controller that s describes. It dials nothing.
func New(s *Settings) *Pool {
	silenceJujuLogs()
	p := &Pool{
		settings:  s,
		timing:    defaultTiming(),
		network:   network{proxyFor: httpproxy.FromEnvironment().ProxyFunc()},
		home:      s.endpoint(),
		dialSlots: make(chan struct{}, maxDials),
		models:    map[string]*Session{},
	}
	p.closed, p.close = context.WithCancel(context.Background())
	p.controller = &Session{pool: p, endpoint: p.home}
	return p
}

// Controller returns the session for the facades that belong to no model.
func (p *Pool) Controller() *Session { return p.controller }

// Model returns the session of a model. Its connection is opened on first use.
func (p *Pool) Model(uuid string) *Session {
	uuid = strings.ToLower(strings.TrimSpace(uuid))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.models[uuid] == nil {
		p.models[uuid] = &Session{pool: p, endpoint: p.home, isModel: true, uuid: uuid}
	}
	return p.models[uuid]
}

// Close ends every connection and dial, and waits for them. Later operations fail.
func (p *Pool) Close() {
	p.mu.Lock()
	p.close()
	p.mu.Unlock()
	p.workers.Wait()
}

// spawn runs work in a goroutine that Close waits for, and reports false if the pool is closed.
func (p *Pool) spawn(work func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return false
	}
	p.workers.Go(work)
	return true
}

var errClosed = Errorf(Interrupted, "the connection to the controller has been closed")

// ControllerUUID returns the UUID that the controller gave at login, or "" if it has not answered yet.
func (p *Pool) ControllerUUID() string { return *cmp.Or(p.controllerUUID.Load(), new("")) }
