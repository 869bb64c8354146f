package faultproxy

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"
)

const (
	segmentSize = 32 << 10
	// segmentsInFlight bounds each direction, as a TCP window does.
	segmentsInFlight = 256
)

// link is a client's connection as the proxy sees it: what passes between it
// and the real socket is counted, delayed and, in a silence, held back.
type link struct {
	net.Conn // the proxy's end of a pipe
	pipe     net.Conn
	socket   *net.TCPConn
	address  *Address
	ctx      context.Context
	end      context.CancelFunc
}

// segment is data on its way.
type segment struct {
	data []byte
	due  time.Time
}

func newLink(address *Address, socket *net.TCPConn) *link {
	l := &link{socket: socket, address: address}
	l.Conn, l.pipe = net.Pipe()
	l.ctx, l.end = context.WithCancel(address.proxy.ctx)
	return l
}

// run carries data until either side closes or the link is cut.
func (l *link) run() {
	proxy := l.address.proxy
	var carriers sync.WaitGroup
	carriers.Go(func() {
		// TCP's own handshake takes a round trip.
		if sleep(l.ctx, time.Duration(proxy.rtt.Load())) {
			l.carry(l.socket, l.pipe, func(c *Counts, n int64) { c.BytesToController += n })
		}
	})
	carriers.Go(func() {
		l.carry(l.pipe, l.socket, func(c *Counts, n int64) { c.BytesFromController += n })
	})
	<-l.ctx.Done()
	discard(l.socket, l.pipe)
	carriers.Wait()
}

// carry moves data one way, and ends the link once the source has closed and
// all of its data has arrived.
func (l *link) carry(from, to net.Conn, count func(*Counts, int64)) {
	segments := make(chan segment, segmentsInFlight)
	l.address.proxy.workers.Go(func() { l.receive(from, segments) })
	defer l.end()
	for s := range segments {
		if !sleep(l.ctx, time.Until(s.due)) || !l.address.waitAudible(l.ctx) {
			return
		}
		l.address.proxy.counters.update(func(c *Counts) { count(c, int64(len(s.data))) })
		if _, err := to.Write(s.data); err != nil {
			return
		}
	}
	l.address.waitAudible(l.ctx) // A silent address does not even say goodbye.
}

func (l *link) receive(from net.Conn, segments chan<- segment) {
	defer close(segments)
	buffer := make([]byte, segmentSize)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			oneWay := time.Duration(l.address.proxy.rtt.Load()) / 2
			select {
			case segments <- segment{bytes.Clone(buffer[:n]), time.Now().Add(oneWay)}:
			case <-l.ctx.Done():
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// cut resets the connection, dropping whatever is on its way.
func (l *link) cut() {
	_ = l.socket.SetLinger(0) // This fails only on a socket that is closed already.
	discard(l.socket)
	l.end()
}
