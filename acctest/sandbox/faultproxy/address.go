package faultproxy

import (
	"context"
	"fmt"
	"net"
	"sync"
)

// Mode is how an address treats its clients.
type Mode int

const (
	// Up forwards everything.
	Up Mode = iota
	// Refusing refuses new connections. Open ones go on until they are cut.
	Refusing
	// Silent accepts connections and passes nothing either way, on new and open
	// connections alike. What was held back arrives when the silence ends.
	Silent
)

// Address is one loopback address of a Proxy.
type Address struct {
	proxy    *Proxy
	addr     net.Addr
	accepted chan *link
	// anchors are the two ends of an idle connection to this address. They keep
	// the system from giving the port away while nothing listens on it.
	anchors [2]net.Conn

	mu       sync.Mutex
	listener net.Listener  // nil while refusing
	silence  chan struct{} // nil unless silent; closed when the silence ends
	links    map[*link]struct{}
}

func openAddress(p *Proxy) (*Address, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	a := &Address{proxy: p, addr: listener.Addr(), accepted: make(chan *link), links: map[*link]struct{}{}}
	if a.anchors[0], err = net.Dial("tcp", a.String()); err != nil {
		discard(listener)
		return nil, err
	}
	if a.anchors[1], err = listener.Accept(); err != nil {
		discard(listener, a.anchors[0])
		return nil, err
	}
	a.listen(listener)
	return a, nil
}

// String returns the host and port.
func (a *Address) String() string { return a.addr.String() }

// SetMode changes how the address treats its clients.
func (a *Address) SetMode(mode Mode) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.proxy.ctx.Err() != nil {
		return
	}
	a.setSilent(mode == Silent)
	switch {
	case mode == Refusing:
		a.stopListening()
	case a.listener == nil:
		listener, err := net.Listen("tcp", a.String())
		if err != nil {
			// The anchors hold the port, so only a broken system gets here.
			panic(fmt.Sprintf("faultproxy: cannot listen on %s again: %v", a, err))
		}
		a.listen(listener)
	}
}

// Cut resets the connections that are open now.
func (a *Address) Cut() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for l := range a.links {
		l.cut()
	}
}

func (a *Address) setSilent(silent bool) {
	switch {
	case silent && a.silence == nil:
		a.silence = make(chan struct{})
	case !silent && a.silence != nil:
		close(a.silence)
		a.silence = nil
	}
}

// waitAudible waits out a silence, and reports false if ctx ends first.
func (a *Address) waitAudible(ctx context.Context) bool {
	a.mu.Lock()
	silence := a.silence
	a.mu.Unlock()
	if silence == nil {
		return true
	}
	select {
	case <-silence:
		return true
	case <-ctx.Done():
		return false
	}
}

func (a *Address) listen(listener net.Listener) {
	a.listener = listener
	a.proxy.workers.Go(func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			a.admit(socket.(*net.TCPConn))
		}
	})
}

func (a *Address) stopListening() {
	if a.listener != nil {
		discard(a.listener)
		a.listener = nil
	}
}

func (a *Address) admit(socket *net.TCPConn) {
	l := newLink(a, socket)
	a.proxy.counters.update(func(c *Counts) { c.Connections++ })
	a.mu.Lock()
	a.links[l] = struct{}{}
	a.mu.Unlock()
	a.proxy.workers.Go(func() {
		l.run()
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.links, l)
	})
	select {
	case a.accepted <- l:
	case <-l.ctx.Done():
	}
}

func (a *Address) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopListening()
	discard(a.anchors[0], a.anchors[1])
}

// linkListener hands an address's links to the HTTP server. Unlike the real
// listener, it lasts through every change of mode.
type linkListener struct{ address *Address }

func (l linkListener) Accept() (net.Conn, error) {
	select {
	case accepted := <-l.address.accepted:
		return accepted, nil
	case <-l.address.proxy.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l linkListener) Close() error   { return nil }
func (l linkListener) Addr() net.Addr { return l.address.addr }
