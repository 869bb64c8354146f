package transporttest

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"sync"
	"testing"
	"testing/synctest"

	"golang.org/x/net/proxy"
	"google.golang.org/grpc/test/bufconn"
)

// memoryScheme is that of the proxy through which a client reaches the listeners of a simulation.
const memoryScheme = "memory"

// simulation is the network of the test that is being simulated. Such tests do not run in parallel.
var simulation struct {
	sync.Mutex
	listeners map[string]*bufconn.Listener // nil outside a simulation
}

// Simulate runs a test on a clock that moves only while everything waits, so that no limit can run out
// because the machine is busy. Sockets would keep that clock still, so Listen and Dial work in memory there.
func Simulate(t *testing.T, test func(*testing.T)) {
	t.Helper()
	proxy.RegisterDialerType(memoryScheme, func(*url.URL, proxy.Dialer) (proxy.Dialer, error) { return memoryProxy{}, nil })
	setListeners(map[string]*bufconn.Listener{})
	defer setListeners(nil)
	synctest.Test(t, test)
}

func setListeners(listeners map[string]*bufconn.Listener) {
	simulation.Lock()
	defer simulation.Unlock()
	simulation.listeners = listeners
}

// Proxy returns what a client must dial through during a simulation, and otherwise nil.
func Proxy() *url.URL {
	simulation.Lock()
	defer simulation.Unlock()
	if simulation.listeners == nil {
		return nil
	}
	return &url.URL{Scheme: memoryScheme}
}

// Listen listens on loopback or, during a simulation, in memory.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	simulation.Lock()
	defer simulation.Unlock()
	if simulation.listeners == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		return listener
	}
	address := &net.TCPAddr{IP: net.IPv4(192, 0, 2, byte(len(simulation.listeners)+1)), Port: 17070}
	simulation.listeners[address.String()] = bufconn.Listen(64 << 10)
	return memoryListener{simulation.listeners[address.String()], address}
}

// Dial connects to an address that Listen gave.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	simulation.Lock()
	simulated, listener := simulation.listeners != nil, simulation.listeners[address]
	simulation.Unlock()
	switch {
	case !simulated:
		return new(net.Dialer).DialContext(ctx, network, address)
	case listener == nil:
		return nil, fmt.Errorf("nothing listens at %s", address)
	}
	return listener.DialContext(ctx)
}

type memoryListener struct {
	*bufconn.Listener
	address net.Addr
}

func (l memoryListener) Addr() net.Addr { return l.address }

func (l memoryListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return resumableConn{conn}, nil
}

// resumableConn times out as a socket does. TLS takes bufconn's own timeout for
// a final error, and net/http causes one whenever it hands a connection over.
type resumableConn struct{ net.Conn }

func (c resumableConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if os.IsTimeout(err) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

type memoryProxy struct{}

func (memoryProxy) Dial(network, address string) (net.Conn, error) {
	return Dial(context.Background(), network, address)
}

func (memoryProxy) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return Dial(ctx, network, address)
}
