package transport

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

func TestAClusterThatHasAnsweredIsWaitedFor(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if n := requests.Add(1); n > 1 && n < 5 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	cluster := &Cluster{Server: &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/"}}
	must(t, cluster.Do(testContext(t), http.MethodGet, "version", nil, nil))
	cluster.patience = time.Nanosecond
	must(t, cluster.Do(testContext(t), http.MethodGet, "version", nil, nil))
	if got := requests.Load(); got != 5 {
		t.Errorf("the cluster got %d requests, want 5", got)
	}
}

func TestAClusterThatNeverAnswersIsGivenUp(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = silent.Close() }()
	cluster := &Cluster{Server: &url.URL{Scheme: "http", Host: silent.Addr().String(), Path: "/"}, patience: 50 * time.Millisecond}
	wantError(t, cluster.Do(testContext(t), http.MethodGet, "version", nil, nil), Unreachable, "did not answer within 50ms", silent.Addr().String())
}
