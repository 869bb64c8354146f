package server

import (
	"context"
	"net/http"
	"net/url"

	"github.com/juju/errors"
	"github.com/juju/juju/core/database"
	"github.com/juju/juju/core/lease"
	corelogger "github.com/juju/juju/core/logger"
	"github.com/juju/juju/core/multiwatcher"
	"github.com/juju/juju/core/presence"
	"github.com/lestrrat-go/jwx/v2/jwt"
)

// localCharmhub sends every request to the local store, whatever its host.
type localCharmhub struct {
	store  *url.URL
	client *http.Client
}

func (c localCharmhub) Do(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = c.store.Scheme, c.store.Host, ""
	return c.client.Do(request)
}

// allPresent reports every agent as connected, or status would show it as lost.
type allPresent struct{ presence.Recorder }

func (p allPresent) Connections() presence.Connections { return allConnected{p.Recorder.Connections()} }

type allConnected struct{ presence.Connections }

func (c allConnected) ForModel(string) presence.Connections      { return c }
func (allConnected) AgentStatus(string) (presence.Status, error) { return presence.Alive, nil }

// leases lets the API server read the agents' leaders. Nobody claims a lease through the API.
type leases struct {
	agents Agents
	model  string
}

func (l leases) Reader(_, model string) (lease.Reader, error) { return leases{l.agents, model}, nil }
func (l leases) Checker(_, _ string) (lease.Checker, error)   { return l, nil }
func (l leases) Claimer(_, _ string) (lease.Claimer, error)   { return nil, errNoClaims }
func (l leases) Revoker(_, _ string) (lease.Revoker, error)   { return l, nil }
func (l leases) Pinner(_, _ string) (lease.Pinner, error)     { return l, nil }

var errNoClaims = errors.NotSupportedf("claiming a lease in the sandbox")

func (l leases) Leases() (map[string]string, error) { return l.agents.Leaders(l.model), nil }
func (l leases) Token(_, _ string) lease.Token      { return l }
func (leases) Check() error                         { return lease.ErrNotHeld }
func (leases) Revoke(_, _ string) error             { return nil }
func (leases) Pin(_, _ string) error                { return nil }
func (leases) Unpin(_, _ string) error              { return nil }
func (leases) Pinned() (map[string][]string, error) { return nil, nil }

// noAllWatcher stands for a worker that Juju keeps in an internal package.
type noAllWatcher struct{}

func (w noAllWatcher) WatchModel(string) multiwatcher.Watcher { return w }
func (w noAllWatcher) WatchController() multiwatcher.Watcher  { return w }
func (noAllWatcher) Stop() error                              { return nil }

func (noAllWatcher) Next() ([]multiwatcher.Delta, error) {
	return nil, errors.NotSupportedf("the AllWatcher in the sandbox")
}

type noTokens struct{}

func (noTokens) Parse(context.Context, string) (jwt.Token, error) {
	return nil, errors.NotProvisionedf("login-token-refresh-url")
}

type noSyslog struct{}

func (noSyslog) Log([]corelogger.LogRecord) error { return nil }

type noDqlite struct{}

func (noDqlite) GetDB(string) (database.TrackedDB, error) {
	return nil, errors.NotSupportedf("Dqlite in the sandbox")
}
