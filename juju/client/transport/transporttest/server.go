// Package transporttest is a scripted stand-in for a controller's websocket, for unit tests of
// connections. It knows nothing of Juju's behaviour; the acceptance sandbox does.
package transporttest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/juju/juju/rpc/params"
)

// What a server accepts and reports by default.
const (
	User           = "admin"
	Password       = "correct-horse-battery"
	ControllerUUID = "c0c0c0c0-0000-4000-8000-000000000001"
	Version        = "3.6.25"
)

// ErrHangUp, returned by a handler, closes the connection in place of the reply.
var ErrHangUp = errors.New("hang up")

// Call is one request.
type Call struct {
	Facade  string          `json:"type"`
	Version int             `json:"version"`
	Method  string          `json:"request"`
	Params  json.RawMessage `json:"params"`
	ID      uint64          `json:"request-id"`
	Path    string          `json:"-"` // of the websocket
}

// Handler answers a call. A *params.Error keeps its code and info.
type Handler func(Call) (any, error)

// Server answers logins, and the calls that it has handlers for.
type Server struct {
	Address string
	CACert  string

	mu       sync.Mutex
	handlers map[string]Handler
	calls    map[string][]Call
	onHTTP   func(http.ResponseWriter, *http.Request) bool
}

// NewCertificate returns a self-signed certificate for name, and its PEM text.
func NewCertificate(t testing.TB, name string) (tls.Certificate, string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, string(text)
}

// NewServer starts a server on loopback with a CA of its own, until the test ends.
func NewServer(t testing.TB) *Server {
	t.Helper()
	return NewNamedServer(t, "juju-apiserver")
}

// NewNamedServer is NewServer with another name in the certificate.
func NewNamedServer(t testing.TB, name string) *Server {
	t.Helper()
	certificate, text := NewCertificate(t, name)
	s := &Server{CACert: text, calls: map[string][]Call{}, handlers: map[string]Handler{"Admin.Login": PasswordLogin}}
	server := &httptest.Server{Listener: Listen(t), Config: &http.Server{Handler: http.HandlerFunc(s.serve)}}
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	s.Address = server.Listener.Addr().String()
	return s
}

// LoginResult is a successful login of User.
func LoginResult() params.LoginResult {
	return params.LoginResult{
		ServerVersion: Version,
		ControllerTag: "controller-" + ControllerUUID,
		UserInfo:      &params.AuthUserInfo{Identity: "user-" + User, ControllerAccess: "superuser"},
		Facades: []params.FacadeVersions{
			{Name: "Application", Versions: []int{15, 19, 999}},
			{Name: "Client", Versions: []int{8}},
			{Name: "ModelManager", Versions: []int{10}},
			{Name: "MachineManager", Versions: []int{999}},
		},
	}
}

// PasswordLogin accepts User with Password.
func PasswordLogin(call Call) (any, error) {
	var args params.LoginRequest
	if json.Unmarshal(call.Params, &args) != nil || args.AuthTag != "user-"+User || args.Credentials != Password {
		return nil, &params.Error{Code: params.CodeUnauthorized, Message: "invalid entity name or password"}
	}
	return LoginResult(), nil
}

// Handle sets the handler of a call, named as "Facade.Method".
func (s *Server) Handle(name string, handler Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[name] = handler
}

// HandleHTTP shows every request to handler first, which reports whether it answered.
func (s *Server) HandleHTTP(handler func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onHTTP = handler
}

// Calls returns the calls of that name so far.
func (s *Server) Calls(name string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[name]
}

func (s *Server) serve(w http.ResponseWriter, req *http.Request) {
	s.mu.Lock()
	onHTTP := s.onHTTP
	s.mu.Unlock()
	if onHTTP != nil && onHTTP(w, req) {
		return
	}
	if !strings.HasSuffix(req.URL.Path, "/api") {
		http.NotFound(w, req)
		return
	}
	ws, err := new(websocket.Upgrader).Upgrade(w, req, nil)
	if err != nil {
		return
	}
	defer func() { _ = ws.Close() }()
	var writing sync.Mutex
	for {
		call := Call{Path: req.URL.Path}
		if ws.ReadJSON(&call) != nil {
			return
		}
		go func() {
			reply, ok := s.answer(call)
			writing.Lock()
			defer writing.Unlock()
			if !ok || ws.WriteJSON(reply) != nil {
				_ = ws.Close()
			}
		}()
	}
}

type reply struct {
	ID       uint64         `json:"request-id"`
	Error    string         `json:"error,omitempty"`
	Code     string         `json:"error-code,omitempty"`
	Info     map[string]any `json:"error-info,omitempty"`
	Response any            `json:"response,omitempty"`
}

func (s *Server) answer(call Call) (reply, bool) {
	name := call.Facade + "." + call.Method
	s.mu.Lock()
	s.calls[name] = append(s.calls[name], call)
	handler := s.handlers[name]
	s.mu.Unlock()
	if handler == nil {
		return reply{ID: call.ID, Error: "no such request " + name, Code: params.CodeNotImplemented}, true
	}
	response, err := handler(call)
	if coded, ok := errors.AsType[*params.Error](err); ok {
		return reply{ID: call.ID, Error: coded.Message, Code: coded.Code, Info: coded.Info}, true
	}
	if err != nil {
		return reply{ID: call.ID, Error: err.Error()}, !errors.Is(err, ErrHangUp)
	}
	return reply{ID: call.ID, Response: response}, true
}
