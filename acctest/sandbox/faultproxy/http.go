package faultproxy

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"

	"github.com/gorilla/websocket"
)

var errReplyKept = errors.New("a rule kept the reply from the client")

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	if websocket.IsWebSocketUpgrade(r) {
		p.serveWebsocket(w, r)
		return
	}
	p.counters.update(func(c *Counts) { c.Requests[r.Method+" "+r.URL.Path]++ })
	line := r.Method + " " + r.URL.RequestURI()
	rule := p.rules.find(func(rule *Rule) bool { return rule.picksRequest(line) })
	if rule == nil {
		rule = &Rule{done: func() {}}
	}
	l := linkOf(r)
	if !rule.prepare(l) {
		return
	}
	switch fault := rule.Fault; fault.kind {
	case refuse:
		body, _ := json.Marshal(wireError{Message: fault.message, Code: fault.code}) // Strings always encode.
		respond(w, r, fault.status, body)
	case answer:
		respond(w, r, http.StatusOK, fault.body)
	case drop:
		l.cut()
	case hang:
		_, _ = io.Copy(io.Discard, r.Body) // The client's leaving shows only after its body.
		<-l.ctx.Done()
	default:
		p.forward(w, r, rule)
	}
}

// respond reads the whole request first, so that an uploading client hears the
// answer and not a broken connection. A client that has left needs neither.
func respond(w http.ResponseWriter, r *http.Request, status int, body []byte) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, rule *Rule) {
	l := linkOf(r)
	proxy := httputil.ReverseProxy{
		Transport: p.transport,
		ErrorLog:  p.server.ErrorLog,
		// The Host header stays: Juju builds its macaroon discharge URL from it.
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL.Scheme, request.Out.URL.Host = "https", p.upstream
		},
		ModifyResponse: func(*http.Response) error {
			if rule.finish(l) {
				return nil
			}
			<-l.ctx.Done()
			return errReplyKept
		},
		// A controller that is down does not answer with a status.
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { l.cut() },
	}
	if serve := p.currentPersona().http; serve != nil {
		serve(w, r, &proxy)
		return
	}
	proxy.ServeHTTP(w, r)
}
