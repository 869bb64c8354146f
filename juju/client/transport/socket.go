package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/net/proxy"
)

// route is an address and the TLS settings that verified it.
type route struct {
	address address
	tls     *tls.Config
}

// socket is an open websocket to a verified controller.
type socket struct {
	route  route
	ws     *websocket.Conn
	stream *watchedConn
}

// watchedConn notes when bytes last arrived, so that a large reply on a slow line is not taken for silence.
type watchedConn struct {
	net.Conn
	opened    time.Time
	lastHeard atomic.Int64 // nanoseconds after opened
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.lastHeard.Store(int64(time.Since(c.opened)))
	}
	return n, err
}

func (c *watchedConn) quietFor() time.Duration {
	return time.Since(c.opened) - time.Duration(c.lastHeard.Load())
}

// reset closes the connection and drops what it has yet to deliver. After a plain
// Close the system keeps sending, so a request could run long after it was repeated elsewhere.
func (c *watchedConn) reset() {
	raw := c.Conn
	if secured, ok := raw.(*tls.Conn); ok { // the way to an HTTPS proxy
		raw = secured.NetConn()
	}
	if tcp, ok := raw.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
		_ = tcp.Close()
	}
	_ = c.Close()
}

// statusError is an HTTP answer in place of the one that was wanted.
type statusError struct{ code int }

func (e *statusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.code, http.StatusText(e.code))
}

func isCertificateError(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}

// network opens streams, directly or through the proxy that the environment names.
type network struct {
	proxyFor func(*url.URL) (*url.URL, error)
}

func (n network) httpProxy(req *http.Request) (*url.URL, error) { return n.proxyFor(req.URL) }

// openSocket tries each way of verifying the address. The first way's complaint is the one reported.
func (n network) openSocket(ctx context.Context, t trust, a address, root string, limit time.Duration) (*socket, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	deadline, _ := ctx.Deadline()
	var first error
	for _, config := range t.configs(a) {
		stream, err := n.dialAddress(ctx, a)
		if err == nil {
			sock := &socket{route: route{a, config}, stream: &watchedConn{Conn: stream, opened: time.Now()}}
			sock.ws, err = upgrade(ctx, sock.stream, a.url("wss", root+"/api"), websocket.Dialer{TLSClientConfig: config}, nil)
			if err == nil {
				return sock, nil
			}
		}
		if !time.Now().Before(deadline) {
			return nil, fmt.Errorf("no answer within %s", roundDuration(limit))
		}
		// An ingress may refuse a server name that it does not know, with a TLS alert.
		op, ok := errors.AsType[*net.OpError](err)
		if tlsAlert := ok && op.Op == "remote error"; !tlsAlert && !isCertificateError(err) {
			return nil, err
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// upgrade opens a websocket over stream, and closes stream if that fails.
func upgrade(
	ctx context.Context, stream net.Conn, target *url.URL, dialer websocket.Dialer, header http.Header,
) (*websocket.Conn, error) {
	dialer.NetDialContext = func(context.Context, string, string) (net.Conn, error) { return stream, nil }
	var ws *websocket.Conn
	err := handshake(ctx, stream, func() (err error) {
		var resp *http.Response
		if ws, resp, err = dialer.DialContext(ctx, target.String(), header); err != nil && resp != nil {
			return &statusError{resp.StatusCode}
		}
		return err
	})
	return ws, err
}

// handshake runs an exchange that knows no context, and closes stream if it fails or ctx ends.
func handshake(ctx context.Context, stream net.Conn, exchange func() error) error {
	stop := context.AfterFunc(ctx, func() { _ = stream.Close() })
	err := exchange()
	if !stop() {
		return ctx.Err()
	}
	if err != nil {
		_ = stream.Close()
	}
	return err
}

func (n network) dialAddress(ctx context.Context, a address) (net.Conn, error) {
	if a.tunnel != nil {
		return a.tunnel.dial(ctx, n)
	}
	return n.dial(ctx, "tcp", a.hostPort)
}

// dial speaks to the proxy itself, because net/http would verify an HTTPS proxy by the controller's CA and name.
func (n network) dial(ctx context.Context, _, hostPort string) (net.Conn, error) {
	via, err := n.proxyFor(&url.URL{Scheme: "https", Host: hostPort})
	if err != nil {
		return nil, errors.New("HTTPS_PROXY is not a valid URL")
	}
	if via == nil {
		return new(net.Dialer).DialContext(ctx, "tcp", hostPort)
	}
	stream, err := dialThrough(ctx, via, hostPort)
	if err != nil {
		// Not wrapped: the proxy's status and certificate are not the controller's.
		return nil, fmt.Errorf("through the proxy %s (HTTPS_PROXY): %v", via.Host, err)
	}
	return stream, nil
}

func dialThrough(ctx context.Context, via *url.URL, hostPort string) (net.Conn, error) {
	var dialer proxy.ContextDialer
	port := via.Port()
	switch via.Scheme {
	case "http":
		dialer, port = new(net.Dialer), cmp.Or(port, "80")
	case "https":
		dialer, port = new(tls.Dialer), cmp.Or(port, "443")
	default:
		socks, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", hostPort)
	}
	stream, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), port))
	if err != nil {
		return nil, err
	}
	return stream, handshake(ctx, stream, func() error { return requestTunnel(stream, via.User, hostPort) })
}

func requestTunnel(stream net.Conn, user *url.Userinfo, hostPort string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort}, Host: hostPort, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(stream); err != nil {
		return err
	}
	// The buffer can hold nothing of the tunnel, since a TLS server waits for its client.
	resp, err := http.ReadResponse(bufio.NewReader(stream), req)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return &statusError{resp.StatusCode}
	}
	return nil
}
