package transport

import (
	"context"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/juju/juju/rpc/params"
	"go.uber.org/goleak"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

const modelUUID = "11111111-2222-4333-8444-555555555555"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// quickTiming shortens the pauses. The limits stay beyond testContext's, so a test that waits one out fails.
func quickTiming() timing {
	return timing{
		stagger: 5 * time.Millisecond, handshake: time.Hour, grace: time.Hour, login: time.Hour, recheck: time.Hour,
		ping: 20 * time.Millisecond, keepAlive: time.Hour, silence: time.Hour, stall: time.Hour,
		retry:  backoff{first: time.Millisecond, limit: 10 * time.Millisecond},
		settle: []time.Duration{time.Millisecond, time.Millisecond},
	}
}

// testContext ends a test that hangs. Only the real clock has to allow for a busy machine.
func testContext(t *testing.T) context.Context {
	if mock.Proxy() != nil {
		return contextFor(t, 20*time.Second)
	}
	return contextFor(t, 2*time.Minute)
}

func contextFor(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// inputFor logs in to server at the given addresses, or at its own.
func inputFor(server *mock.Server, addresses ...string) Input {
	if len(addresses) == 0 {
		addresses = []string{server.Address}
	}
	return Input{Addresses: strings.Join(addresses, ","), Username: mock.User, Password: mock.Password, CACertificate: server.CACert}
}

func poolFor(t *testing.T, in Input) *Pool {
	t.Helper()
	settings, err := Discover(in)
	must(t, err)
	pool := New(settings)
	pool.timing = quickTiming()
	if via := mock.Proxy(); via != nil {
		pool.network.proxyFor = func(*url.URL) (*url.URL, error) { return via, nil }
	}
	t.Cleanup(pool.Close)
	return pool
}

// newServer starts a server that answers Client.FullStatus, in a clean environment.
func newServer(t *testing.T) *mock.Server {
	mock.ClearEnvironment(t)
	server := mock.NewServer(t)
	server.Handle("Client.FullStatus", script())
	return server
}

// script fails with each error in turn, and then answers "ok".
func script(errs ...error) mock.Handler {
	return scriptThen(func(mock.Call) (any, error) { return "ok", nil }, errs...)
}

func scriptThen(then mock.Handler, errs ...error) mock.Handler {
	var calls atomic.Int32
	return func(call mock.Call) (any, error) {
		if n := int(calls.Add(1)); n <= len(errs) && errs[n-1] != nil {
			return nil, errs[n-1]
		}
		return then(call)
	}
}

func always(err error) mock.Handler { return func(mock.Call) (any, error) { return nil, err } }

func loginWith(change func(*params.LoginResult)) mock.Handler {
	return func(mock.Call) (any, error) {
		result := mock.LoginResult()
		change(&result)
		return result, nil
	}
}

func hostPorts(addresses ...string) [][]params.HostPort {
	var hps []params.HostPort
	for _, a := range addresses {
		parsed := netip.MustParseAddrPort(a)
		hps = append(hps, params.HostPort{Address: params.Address{Value: parsed.Addr().String()}, Port: int(parsed.Port())})
	}
	return [][]params.HostPort{hps}
}

func coded(code, message string) error { return &params.Error{Code: code, Message: message} }

func status(c *Conn) error { return c.Call("Client", "FullStatus", nil, nil) }

func addUnits(c *Conn) error { return c.Call("Application", "AddUnits", nil, nil) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var allKinds = []Kind{
	NotFound, ModelGone, AlreadyExists, Dying, Denied, NotSupported, InUse, HasStorage, NotExposed, HalfMade, Unreachable, Interrupted,
}

// wantError checks that err is of that kind and no other, has each text, and holds no password.
func wantError(t *testing.T, err error, kind Kind, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatal("got no error")
	}
	for _, k := range allKinds {
		if Is(err, k) != (k == kind) {
			t.Errorf("Is(%q, %d) = %t", err, k, k != kind)
		}
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("error %q lacks %q", err, text)
		}
	}
	if strings.Contains(err.Error(), mock.Password) {
		t.Errorf("error %q holds the password", err)
	}
}

func wantCalls(t *testing.T, server *mock.Server, name string, want int) {
	t.Helper()
	if got := len(server.Calls(name)); got != want {
		t.Errorf("%s was called %d times, want %d", name, got, want)
	}
}
