package faultproxy

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gorilla/websocket"
)

// call is a request of Juju's JSON-RPC.
type call struct {
	RequestID uint64          `json:"request-id"`
	Facade    string          `json:"type"`
	Version   int             `json:"version,omitempty"`
	ID        string          `json:"id,omitempty"`
	Method    string          `json:"request"`
	Params    json.RawMessage `json:"params,omitempty"`
}

func (c call) name() string { return c.Facade + "." + c.Method }

type wireError struct {
	Message string `json:"error,omitempty"`
	Code    string `json:"error-code,omitempty"`
}

func (e *wireError) Error() string { return e.Message }

type reply struct {
	RequestID uint64 `json:"request-id"`
	wireError
	Response json.RawMessage `json:"response,omitempty"`
}

// watch says what is to be done with the reply to a call.
type watch struct {
	login   bool
	rule    *Rule
	replies chan<- reply // set for the proxy's own calls
}

// session relays one websocket.
type session struct {
	proxy              *Proxy
	link               *link
	model              string
	client, controller *socket
	clientVersion      string // only the goroutine that reads the client uses it
	ownCalls           atomic.Uint64

	mu      sync.Mutex
	watched map[uint64]watch
}

// socket is a websocket that several goroutines may write to.
type socket struct {
	*websocket.Conn
	writing sync.Mutex
}

// send leaves a broken connection for its reader to notice.
func (s *socket) send(kind int, frame []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.WriteMessage(kind, frame)
}

func (p *Proxy) serveWebsocket(w http.ResponseWriter, r *http.Request) {
	l := linkOf(r)
	dialer := websocket.Dialer{TLSClientConfig: p.upstreamTLS, ReadBufferSize: segmentSize, WriteBufferSize: segmentSize}
	controller, refusal, err := dialer.DialContext(l.ctx, "wss://"+p.upstream+r.URL.RequestURI(), handshakeHeader(r))
	if err != nil && refusal != nil {
		w.WriteHeader(refusal.StatusCode)
		_, _ = io.Copy(w, refusal.Body) // The status is what matters.
		return
	}
	if err != nil {
		l.cut()
		return
	}
	upgrader := websocket.Upgrader{
		CheckOrigin:     func(*http.Request) bool { return true },
		WriteBufferSize: segmentSize,
	}
	client, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		discard(controller)
		return
	}
	s := &session{
		proxy:      p,
		link:       l,
		model:      modelOf(r.URL.Path),
		client:     &socket{Conn: client},
		controller: &socket{Conn: controller},
		watched:    map[uint64]watch{},
	}
	var directions sync.WaitGroup
	directions.Go(func() { s.relay(s.controller, s.onReply) })
	s.relay(s.client, s.onCall)
	directions.Wait()
}

// handshakeHeader is the client's header without what a dialler sets itself.
func handshakeHeader(r *http.Request) http.Header {
	header := http.Header{"Host": {r.Host}}
	for name, values := range r.Header {
		if name != "Upgrade" && name != "Connection" && !strings.HasPrefix(name, "Sec-Websocket-") {
			header[name] = values
		}
	}
	return header
}

func modelOf(path string) string {
	if rest, ok := strings.CutPrefix(path, "/model/"); ok {
		uuid, _, _ := strings.Cut(rest, "/")
		return uuid
	}
	return Controller
}

func (s *session) relay(from *socket, handle func(kind int, frame []byte)) {
	defer discard(s.client, s.controller)
	for {
		kind, frame, err := from.ReadMessage()
		if err != nil {
			return
		}
		handle(kind, frame)
	}
}

func (s *session) onCall(kind int, frame []byte) {
	var c call
	if json.Unmarshal(frame, &c) != nil || c.Facade == "" {
		s.controller.send(kind, frame)
		return
	}
	s.record(c)
	if refusal := s.proxy.currentPersona().refusal(s.clientVersion, c); refusal != nil {
		s.reply(reply{RequestID: c.RequestID, wireError: *refusal})
		return
	}
	rule := s.proxy.rules.find(func(rule *Rule) bool { return rule.picksCall(c.name(), c.Params) })
	if rule == nil {
		s.forward(c, frame, nil)
		return
	}
	go s.apply(rule, c, frame) // Other calls must not wait for this one.
}

func (s *session) record(c call) {
	if !isLogin(c.name()) {
		s.proxy.counters.update(func(counts *Counts) { counts.Calls[c.name()]++ })
		return
	}
	s.proxy.counters.update(func(counts *Counts) { counts.Logins[s.model]++ })
	s.clientVersion = s.proxy.recordLogin(s.link.address.String(), s.model, c).ClientVersion
}

func (s *session) apply(rule *Rule, c call, frame []byte) {
	if !rule.prepare(s.link) {
		return
	}
	switch fault := rule.Fault; fault.kind {
	case refuse:
		s.reply(reply{RequestID: c.RequestID, wireError: wireError{fault.message, fault.code}})
	case answer:
		s.reply(reply{RequestID: c.RequestID, Response: fault.body})
	case substitute:
		other := c
		other.Method, other.Version, other.Params = fault.message, fault.version, fault.body
		if frame, ok := s.encode(c.RequestID, other); ok {
			s.forward(other, frame, rule)
		}
	case drop:
		s.link.cut()
	case hang:
	default:
		s.forward(c, frame, rule)
	}
}

func (s *session) forward(c call, frame []byte, rule *Rule) {
	if w := (watch{login: isLogin(c.name()), rule: rule}); w != (watch{}) {
		s.watch(c.RequestID, w)
	}
	if serve := s.proxy.currentPersona().differences[c.name()]; serve != nil {
		go s.serveDifference(serve, c)
		return
	}
	s.controller.send(websocket.TextMessage, frame)
}

func (s *session) watch(requestID uint64, w watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watched[requestID] = w
}

func (s *session) onReply(kind int, frame []byte) {
	r, w := s.claim(frame)
	if w.replies != nil {
		w.replies <- r
		return
	}
	if w.login && r.Message == "" {
		response, err := s.proxy.rewriteLogin(r.Response)
		if err != nil {
			s.fail(r.RequestID, err)
			return
		}
		r.Response = response
		frame, _ = s.encode(r.RequestID, r) // Every part of it was just decoded.
	}
	if w.rule == nil {
		s.client.send(kind, frame)
		return
	}
	go func() {
		if w.rule.finish(s.link) {
			s.client.send(kind, frame)
		}
	}()
}

// claim decodes a reply only while some reply is watched, since most are not
// and a model's status is large.
func (s *session) claim(frame []byte) (r reply, w watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.watched) > 0 && json.Unmarshal(frame, &r) == nil {
		w = s.watched[r.RequestID]
		delete(s.watched, r.RequestID)
	}
	return r, w
}

func (s *session) reply(r reply) {
	if frame, ok := s.encode(r.RequestID, r); ok {
		s.client.send(websocket.TextMessage, frame)
	}
}

// encode tells the client when a rule holds JSON that is not valid.
func (s *session) encode(requestID uint64, message any) ([]byte, bool) {
	frame, err := json.Marshal(message)
	if err != nil {
		s.fail(requestID, err)
	}
	return frame, err == nil
}

func (s *session) fail(requestID uint64, err error) {
	s.reply(reply{RequestID: requestID, wireError: wireError{Message: "faultproxy: " + err.Error()}})
}
