package transport

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/juju/juju/api/base"
	"github.com/juju/names/v5"
	"gopkg.in/httprequest.v1"
)

// Conn is a connection as one attempt of one operation sees it. Its calls end with the operation's context.
type Conn struct {
	ctx      context.Context
	session  *Session
	rpc      *rpcConn
	repeated bool

	mu   sync.Mutex
	seen history
}

var _ base.APICallCloser = (*Conn)(nil)

// history is what happened to the calls of one attempt.
type history struct {
	lastCall     string
	sent         int
	broken       error // the first failure of the network
	replyLost    bool
	cutShort     bool // the context ended during a call
	statusDenied bool // whoever can log in can read status, unless the model has since gone
	statusRaced  bool // some object was removed while status was read, not necessarily the one that the caller wants
}

// Call calls a method at the highest version of the facade that both sides speak.
func (c *Conn) Call(facade, method string, args, result any) error {
	return c.APICall(facade, c.BestFacadeVersion(facade), "", method, args, result)
}

// Can reports whether the server at the other end has a capability.
func (c *Conn) Can(capability Capability) bool { return c.rpc.login.Capabilities[capability] }

// User returns the name of the user who is logged in.
func (c *Conn) User() string { return c.rpc.login.User }

// Repeated reports whether an earlier attempt of this operation may have taken effect.
func (c *Conn) Repeated() bool { return c.repeated }

// APICall implements base.APICaller.
func (c *Conn) APICall(facade string, version int, id, method string, args, result any) error {
	if needed, ok := facadeNeeds[facade]; ok && !c.Can(needed) {
		return c.rpc.login.Require(needed)
	}
	if version == 0 {
		return Errorf(NotSupported, "the controller (Juju %s) does not offer the %s API", c.rpc.login.Version, facade)
	}
	name, started := facade+"."+method, time.Now()
	err := c.rpc.call(c.ctx, request{Facade: facade, Version: version, Object: id, Method: method, Params: args}, result)
	c.record(name, err)
	tflog.Debug(c.ctx, "Called Juju", map[string]any{
		"call": name, "version": version, "model": c.session.uuid, "ms": time.Since(started).Milliseconds(), "failed": err != nil,
	})
	return err
}

func (c *Conn) record(call string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen.lastCall = call
	if broken, ok := errors.AsType[*networkError](err); ok {
		if c.seen.broken == nil {
			c.seen.broken = broken
		}
		c.seen.replyLost = c.seen.replyLost || broken.sent
		return
	}
	c.seen.sent++
	if err != nil {
		c.seen.cutShort = c.seen.cutShort || errors.Is(err, c.ctx.Err())
		if call == "Client.FullStatus" {
			c.seen.statusDenied, c.seen.statusRaced = Is(err, Denied), Is(err, NotFound)
		}
	}
}

func (c *Conn) history() history {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.seen
}

// BestFacadeVersion implements base.APICaller. It is 0 when no version is shared.
func (c *Conn) BestFacadeVersion(facade string) int { return c.rpc.facades[facade] }

// ModelTag implements base.APICaller.
func (c *Conn) ModelTag() (names.ModelTag, bool) {
	return names.NewModelTag(c.session.uuid), c.session.isModel
}

// HTTPClient implements base.APICaller. A request that fails on the way repeats the whole operation.
func (c *Conn) HTTPClient() (*httprequest.Client, error) { return c.httpClient(c.session.root()), nil }

// RootHTTPClient implements base.APICaller.
func (c *Conn) RootHTTPClient() (*httprequest.Client, error) { return c.httpClient(""), nil }

func (c *Conn) httpClient(root string) *httprequest.Client {
	return &httprequest.Client{BaseURL: c.rpc.route.address.url("https", root).String(), Doer: connDoer{c}}
}

type connDoer struct{ conn *Conn }

func (d connDoer) Do(req *http.Request) (*http.Response, error) {
	resp, err := d.conn.rpc.roundTrip(req.Clone(d.conn.ctx))
	d.conn.record("HTTP "+req.Method, err)
	return resp, err
}

// BakeryClient implements base.APICaller.
func (c *Conn) BakeryClient() base.MacaroonDischarger { return c.session.pool.discharger() }

var errNoStreams = Errorf(NotSupported, "streaming connections are not supported")

// ConnectStream implements base.APICaller. No resource needs a stream, and one could not be resumed.
func (c *Conn) ConnectStream(string, url.Values) (base.Stream, error) { return nil, errNoStreams }

// ConnectControllerStream implements base.APICaller, as ConnectStream does.
func (c *Conn) ConnectControllerStream(string, url.Values, http.Header) (base.Stream, error) {
	return nil, errNoStreams
}

// Close does nothing: the connection is shared.
func (c *Conn) Close() error { return nil }
