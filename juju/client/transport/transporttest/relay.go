package transporttest

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
)

// Mode is how a relay treats its connections.
type Mode int32

const (
	// Up passes bytes on.
	Up Mode = iota
	// Silent swallows them.
	Silent
	// Dead closes each connection as soon as it carries anything.
	Dead
)

// Relay is another loopback address of a server.
type Relay struct {
	Address string
	mode    atomic.Int32
}

// NewRelay starts a relay to target, until the test ends.
func NewRelay(t testing.TB, target string, mode Mode) *Relay {
	t.Helper()
	listener := Listen(t)
	r := &Relay{Address: listener.Addr().String()}
	r.Set(mode)
	ctx := t.Context()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { _ = client.Close() })
			server, err := Dial(ctx, "tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go r.pass(client, server)
			go r.pass(server, client)
		}
	}()
	return r
}

// Set changes the mode, for open connections too.
func (r *Relay) Set(mode Mode) { r.mode.Store(int32(mode)) }

func (r *Relay) pass(from, to net.Conn) {
	defer func() { _, _ = from.Close(), to.Close() }()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		mode := Mode(r.mode.Load())
		if err != nil || mode == Dead {
			return
		}
		if mode == Up {
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
}

// ClearEnvironment hides the machine's Juju and proxy settings, and returns an empty client store.
func ClearEnvironment(t testing.TB) string {
	t.Helper()
	for _, name := range []string{
		"JUJU_CONTROLLER_ADDRESSES", "JUJU_USERNAME", "JUJU_PASSWORD", "JUJU_CA_CERT", "JUJU_CLIENT_ID", "JUJU_CLIENT_SECRET",
		"JUJU_CONTROLLER", "JUJU_MODEL", "JUJU_CONNECTION_TIMEOUT",
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
	} {
		t.Setenv(name, "")
	}
	store := t.TempDir()
	t.Setenv("JUJU_DATA", store)
	return store
}
