package transport

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/juju/juju/rpc/params"

	mock "terraform-provider-juju/juju/client/transport/transporttest"
)

func uploadOf(content string) Upload {
	return Upload{
		Method: http.MethodPut, Path: "applications/db/resources/a b", Query: url.Values{"pendingid": {"x&y"}},
		Header: http.Header{"Content-Sha384": {"abc"}}, Size: int64(len(content)),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil },
	}
}

// inTurn answers each request with the next handler, and keeps to the last.
func inTurn(requests *atomic.Int32, handlers ...http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, req)
	}
}

func serveUploads(server *mock.Server, handlers ...http.HandlerFunc) *atomic.Int32 {
	requests := new(atomic.Int32)
	server.HandleHTTP(func(w http.ResponseWriter, req *http.Request) bool {
		if req.Method == http.MethodGet {
			return false
		}
		inTurn(requests, handlers...)(w, req)
		return true
	})
	return requests
}

func answer(code int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body)
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

func closeSocket(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func cutReply(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Length", "100")
	answer(http.StatusOK, "application/json", `"cut`)(w, req)
}

// echo answers with what it received, as a JSON string.
func echo(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	user, password, _ := req.BasicAuth()
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, "%q", fmt.Sprintln(req.Method, req.RequestURI, user, password, req.Header.Get("Content-Sha384"),
		req.ContentLength, string(body)))
}

func TestUploadOutlastsPassingFaults(t *testing.T) {
	server := newServer(t)
	requests := serveUploads(server, closeSocket, answer(502, "text/html", "<html>"), cutReply,
		answer(500, "application/json", `{"error":{"message":"state changing too quickly","code":"excessive contention"}}`), echo)
	session := poolFor(t, inputFor(server)).Model(modelUUID)
	var got string
	must(t, session.Upload(testContext(t), uploadOf("content"), &got))
	if want := "PUT /model/" + modelUUID + "/applications/db/resources/a%20b?pendingid=x%26y user-admin " + mock.Password + " abc 7 content\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if requests.Load() != 5 || session.Generation() != 10 {
		t.Errorf("%d requests and generation %d, want 5 and 10", requests.Load(), session.Generation())
	}
}

func TestUploadMovesOffAnAddressThatGoesSilent(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		relay := mock.NewRelay(t, server.Address, mock.Up)
		server.Handle("Admin.Login", loginWith(func(r *params.LoginResult) { r.Servers = hostPorts(server.Address) }))
		serveUploads(server, func(http.ResponseWriter, *http.Request) { relay.Set(mock.Silent) },
			func(w http.ResponseWriter, req *http.Request) {
				answer(200, "application/json", `"`+req.Host+`"`)(w, req)
			})
		pool := poolFor(t, inputFor(server, relay.Address))
		pool.timing.silence = 400 * time.Millisecond
		var host string
		must(t, pool.Model(modelUUID).Upload(testContext(t), uploadOf("content"), &host))
		if host != server.Address {
			t.Errorf("the upload went to %s, want %s", host, server.Address)
		}
	})
}

func TestUploadStartsAgainWhenItStalls(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		serveUploads(server, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }, answer(200, "application/json", "{}"))
		pool := poolFor(t, inputFor(server))
		pool.timing.stall = 500 * time.Millisecond
		must(t, pool.Model(modelUUID).Upload(testContext(t), uploadOf(strings.Repeat("x", 32<<20)), nil))
	})
}

func TestUploadRefusalsAreFinal(t *testing.T) {
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		kind  Kind
		text  string
	}{
		"Juju's own 500": {
			answer(500, "application/json", `{"error":{"message":"fingerprint mismatch"}}`), Unclassified, "fingerprint mismatch",
		},
		"charm": {
			answer(400, "application/json", `{"error":"invalid charm archive","error-code":"bad request"}`), Unclassified,
			"invalid charm archive",
		},
		"no application": {
			answer(404, "application/json", `{"message":"application \"db\" not found","code":"not found"}`), NotFound, "db",
		},
		"no route": {answer(404, "text/plain", "404 page not found"), Unclassified, "HTTP 404"},
		"access":   {answer(403, "text/plain", "authorization failed"), Denied, "authorization failed"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			requests := serveUploads(server, c.reply)
			wantError(t, poolFor(t, inputFor(server)).Model(modelUUID).Upload(testContext(t), uploadOf("content"), nil), c.kind, c.text)
			if requests.Load() != 1 {
				t.Errorf("sent %d times", requests.Load())
			}
		})
	}
}

func TestUploadOfABadSourceIsFinal(t *testing.T) {
	server := newServer(t)
	serveUploads(server, echo)
	shorter, longer, unreadable, missing := uploadOf("content"), uploadOf("content"), uploadOf("content"), uploadOf("content")
	shorter.Size, longer.Size = 8, 6
	unreadable.Open = func() (io.ReadCloser, error) { return io.NopCloser(iotest.ErrReader(errors.New("bad disk"))), nil }
	missing.Open = func() (io.ReadCloser, error) { return nil, errors.New("file not found") }
	session := poolFor(t, inputFor(server)).Model(modelUUID)
	for text, u := range map[string]Upload{
		"no longer 8 bytes": shorter, "no longer 6 bytes": longer, "bad disk": unreadable, "cannot open": missing,
	} {
		wantError(t, session.Upload(testContext(t), u, nil), Unclassified, text)
	}
}

func TestUploadTimeoutGivesTheCause(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		server := newServer(t)
		serveUploads(server, answer(503, "text/html", "<html>"))
		err := poolFor(t, inputFor(server)).Model(modelUUID).Upload(contextFor(t, time.Second), uploadOf("content"), nil)
		wantError(t, err, Interrupted, "timed out after", "last cause: HTTP 503", server.Address)
	})
}

func TestJujusHTTPClientRepeatsWithTheOperation(t *testing.T) {
	server := newServer(t)
	serveUploads(server, closeSocket, echo)
	var got string
	must(t, poolFor(t, inputFor(server)).Model(modelUUID).Write(testContext(t), func(c *Conn) error {
		client, err := c.HTTPClient()
		must(t, err)
		req, err := http.NewRequest(http.MethodPost, "/charms", strings.NewReader("zip"))
		must(t, err)
		return client.Do(t.Context(), req, &got)
	}))
	if want := "POST /model/" + modelUUID + "/charms user-admin " + mock.Password + "  3 zip\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func query(t *testing.T, limit time.Duration, handlers ...http.HandlerFunc) (string, error) {
	store := &httptest.Server{Listener: mock.Listen(t), Config: &http.Server{Handler: inTurn(new(atomic.Int32), handlers...)}}
	store.Start()
	defer store.Close()
	req, err := http.NewRequestWithContext(contextFor(t, limit), http.MethodPost, store.URL+"/v2/charms/refresh",
		strings.NewReader("question"))
	must(t, err)
	client := newHTTPClient(quickTiming())
	base := client.Transport.(*queryTransport).base
	base.Proxy, base.DialContext = nil, mock.Dial
	defer client.CloseIdleConnections()
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	body, err := bufferBody(resp)
	return fmt.Sprint(resp.StatusCode, " ", string(body)), err
}

func TestCharmhubQueries(t *testing.T) {
	mock.Simulate(t, func(t *testing.T) {
		got, err := query(t, 20*time.Second, answer(500, "text/html", ""), answer(429, "text/plain", ""),
			answer(200, "text/html", "<html>"), closeSocket, cutReply, echo)
		if err != nil || !strings.Contains(got, "8 question") {
			t.Errorf("after passing faults got %q, %v", got, err)
		}
		if got, err := query(t, 20*time.Second, answer(404, "application/json", "{}"), echo); err != nil || got != "404 {}" {
			t.Errorf("for an unknown charm got %q, %v", got, err)
		}
		_, err = query(t, 500*time.Millisecond, answer(503, "text/html", ""))
		wantError(t, err, Interrupted, "timed out after", "HTTP 503")
	})
}
