package faultproxy

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
)

const timeout = 2 * time.Minute

const loginResponse = `{"servers":[[{"value":"controller.invalid","port":17070}]],"server-version":"3.6.25",
	"controller-tag":"controller-1","facades":[{"name":"Application","versions":[15,19,22]},
	{"name":"SecretBackends","versions":[1]},{"name":"MachineManager","versions":[9,10]}]}`

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is a Proxy before a mock controller that echoes what it is sent.
type fixture struct {
	*Proxy
	t   *testing.T
	ran atomic.Int64 // calls and requests that reached the controller
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	x := &fixture{t: t}
	ca, leaf, err := newCertificates()
	x.check(err)
	controller := httptest.NewUnstartedServer(http.HandlerFunc(x.serveController))
	controller.TLS = &tls.Config{Certificates: []tls.Certificate{leaf}}
	controller.StartTLS()
	t.Cleanup(controller.Close)
	x.Proxy, err = Start(Config{Upstream: controller.Listener.Addr().String(), UpstreamCA: ca})
	x.check(err)
	t.Cleanup(x.Close)
	return x
}

func (x *fixture) check(err error) {
	x.t.Helper()
	if err != nil {
		x.t.Fatal(err)
	}
}

func (x *fixture) serveController(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/model/starting/api" {
		http.Error(w, "not yet", http.StatusServiceUnavailable)
		return
	}
	if !websocket.IsWebSocketUpgrade(r) {
		body, _ := io.ReadAll(r.Body)
		x.ran.Add(1)
		_, _ = fmt.Fprintf(w, "%s got %s", r.Host, body)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer discard(conn)
	for {
		var c call
		if conn.ReadJSON(&c) != nil {
			return
		}
		x.ran.Add(1)
		response := c.Params
		if c.name() == "Admin.Login" {
			response = json.RawMessage(loginResponse)
		}
		if conn.WriteJSON(reply{RequestID: c.RequestID, Response: response}) != nil {
			return
		}
	}
}

func (x *fixture) tls() *tls.Config {
	config, err := clientTLS(x.CACert())
	x.check(err)
	return config
}

func (x *fixture) tryDial(address int, path string, timeout time.Duration) (*client, *http.Response, error) {
	dialer := websocket.Dialer{TLSClientConfig: x.tls(), HandshakeTimeout: timeout}
	conn, response, err := dialer.Dial("wss://"+x.Addresses()[address]+path, nil)
	if err != nil {
		return nil, response, err
	}
	x.t.Cleanup(func() { discard(conn) })
	return &client{fixture: x, conn: conn}, response, conn.SetReadDeadline(time.Now().Add(timeout))
}

func (x *fixture) dial(address int) *client {
	x.t.Helper()
	c, _, err := x.tryDial(address, "/model/m1/api", timeout)
	x.check(err)
	return c
}

type client struct {
	*fixture
	conn   *websocket.Conn
	lastID uint64
}

func (c *client) send(facade string, version int, method, params string) {
	c.t.Helper()
	c.lastID++
	c.check(c.conn.WriteJSON(call{RequestID: c.lastID, Facade: facade, Version: version, Method: method, Params: []byte(params)}))
}

func (c *client) receive() (r reply, err error) {
	err = c.conn.ReadJSON(&r)
	return r, err
}

func (c *client) call(facade string, version int, method, params string) reply {
	c.t.Helper()
	c.send(facade, version, method, params)
	r, err := c.receive()
	c.check(err)
	return r
}
