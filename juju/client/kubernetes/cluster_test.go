package kubernetes

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"terraform-provider-juju/juju/client/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAClusterThatHasAnsweredIsWaitedFor(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if n := requests.Add(1); n > 1 && n < 5 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	cluster := &Cluster{server: &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/"}}
	must(t, cluster.do(t.Context(), http.MethodGet, "version", nil, nil))
	cluster.timeout = time.Nanosecond
	must(t, cluster.do(t.Context(), http.MethodGet, "version", nil, nil))
	if got := requests.Load(); got != 5 {
		t.Errorf("the cluster got %d requests, want 5", got)
	}
}

func TestAClusterThatNeverAnswersIsGivenUp(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = silent.Close() }()
	cluster := &Cluster{server: &url.URL{Scheme: "http", Host: silent.Addr().String(), Path: "/"}, timeout: 50 * time.Millisecond}
	err = cluster.do(t.Context(), http.MethodGet, "version", nil, nil)
	want := silent.Addr().String() + " did not answer within 50ms"
	if !transport.Is(err, transport.Unreachable) || transport.Is(err, transport.Interrupted) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an Unreachable error with %q", err, want)
	}
}
