// Package faultproxy is a fault proxy that stands before a Juju controller.
//
// Each Proxy has its own three loopback addresses, certificate authority,
// faults and counters, so tests that run in parallel can share one controller.
// It forwards HTTP requests whole and the websocket API frame by frame.
package faultproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	addressCount = 3
	// serverName is the name that Juju's clients expect in the certificate.
	serverName = "juju-apiserver"
)

// Config names the controller behind a Proxy.
type Config struct {
	// Upstream is the controller's host and port.
	Upstream string
	// UpstreamCA is the controller's CA certificate in PEM form. When it is
	// empty, the system's authorities are used.
	UpstreamCA string
}

// Proxy stands between clients and one controller. Its methods are safe for concurrent use.
type Proxy struct {
	upstream    string
	upstreamTLS *tls.Config
	transport   *http.Transport
	caCert      string
	server      *http.Server
	addresses   []*Address

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	rtt      atomic.Int64
	counters counters
	rules    ruleSet

	mu         sync.Mutex
	advertised []hostPort
	persona    Persona
	logins     []Login
}

// Start opens the addresses of a new Proxy. All of them are up.
func Start(config Config) (*Proxy, error) {
	upstreamTLS, err := clientTLS(config.UpstreamCA)
	if err != nil {
		return nil, err
	}
	caCert, leaf, err := newCertificates()
	if err != nil {
		return nil, fmt.Errorf("making certificates: %w", err)
	}
	p := &Proxy{
		upstream:    config.Upstream,
		upstreamTLS: upstreamTLS,
		transport:   &http.Transport{TLSClientConfig: upstreamTLS, DisableCompression: true},
		caCert:      caCert,
	}
	p.ctx, p.stop = context.WithCancel(context.Background())
	p.server = &http.Server{
		Handler:     http.HandlerFunc(p.serve),
		ErrorLog:    log.New(io.Discard, "", 0), // Broken handshakes are routine here.
		ConnContext: withLink,
	}
	serverTLS := &tls.Config{Certificates: []tls.Certificate{leaf}}
	for range addressCount {
		address, err := openAddress(p)
		if err != nil {
			p.Close()
			return nil, fmt.Errorf("opening a loopback address: %w", err)
		}
		p.addresses = append(p.addresses, address)
		// Serve returns only when the Proxy closes.
		p.workers.Go(func() { _ = p.server.Serve(tls.NewListener(linkListener{address}, serverTLS)) })
	}
	if err := p.Advertise(p.Addresses()...); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func clientTLS(caCert string) (*tls.Config, error) {
	if caCert == "" {
		return &tls.Config{}, nil
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(caCert)) {
		return nil, errors.New("the controller's CA certificate is not in PEM form")
	}
	return &tls.Config{RootCAs: roots, ServerName: serverName}, nil
}

// Addresses returns the three addresses as host and port.
func (p *Proxy) Addresses() []string {
	hostPorts := make([]string, len(p.addresses))
	for i, address := range p.addresses {
		hostPorts[i] = address.String()
	}
	return hostPorts
}

// Address returns the address with index 0, 1 or 2, to set its faults.
func (p *Proxy) Address(index int) *Address { return p.addresses[index] }

// CACert returns the PEM certificate that clients of this Proxy must trust.
func (p *Proxy) CACert() string { return p.caCert }

// SetRTT adds a round-trip time to every connection. Data that is sent back to
// back travels together, as it does on a real network.
func (p *Proxy) SetRTT(rtt time.Duration) { p.rtt.Store(int64(rtt)) }

// SetMode puts every address in a mode.
func (p *Proxy) SetMode(mode Mode) {
	for _, address := range p.addresses {
		address.SetMode(mode)
	}
}

// Cut resets the open connections of every address.
func (p *Proxy) Cut() {
	for _, address := range p.addresses {
		address.Cut()
	}
}

// Logins returns every login request so far, oldest first.
func (p *Proxy) Logins() []Login {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.logins)
}

// Close ends every connection and frees the addresses.
func (p *Proxy) Close() {
	p.stop()
	for _, address := range p.addresses {
		address.close()
	}
	_ = p.server.Close() // Its listeners have nothing of their own to close.
	p.workers.Wait()
	p.transport.CloseIdleConnections()
}

type linkKey struct{}

// withLink lets a handler reach the link that its request came over.
func withLink(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, linkKey{}, conn.(*tls.Conn).NetConn())
}

func linkOf(request *http.Request) *link {
	return request.Context().Value(linkKey{}).(*link)
}

// sleep reports whether the whole duration passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	if duration <= 0 {
		return ctx.Err() == nil
	}
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// discard closes things whose failure to close would change nothing.
func discard(closers ...io.Closer) {
	for _, closer := range closers {
		_ = closer.Close()
	}
}
