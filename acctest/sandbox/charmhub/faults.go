package charmhub

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

// Fault is a way for a request to fail.
type Fault string

const (
	// ServerError answers with status 500.
	ServerError Fault = "500"
	// HTMLPage answers with status 200 and a web page, as a gateway under maintenance does.
	HTMLPage Fault = "html"
	// Silence says nothing until the client gives up, and drops the connection after 30 seconds.
	Silence Fault = "silence"
)

const longestSilence = 30 * time.Second

type fault struct {
	kind Fault
	left int
}

// Fail makes the next n requests about a charm fail, in place of any fault set
// for it before. The empty name stands for any charm.
func (s *Store) Fail(charm string, n int, kind Fault) error {
	if n > 0 && !slices.Contains([]Fault{ServerError, HTMLPage, Silence}, kind) {
		return fmt.Errorf("unknown Charmhub fault %q", kind)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[charm] = fault{kind, n}
	return nil
}

// Requests counts the requests about a charm, failed ones included. The empty
// name counts every request.
func (s *Store) Requests(charm string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[charm]
}

// intercept counts a request, and reports whether a fault has answered it.
func (s *Store) intercept(w http.ResponseWriter, r *http.Request, charms ...string) bool {
	switch s.record(charms) {
	case ServerError:
		http.Error(w, "Internal Server Error", http.StatusInternalServerError)
	case HTMLPage:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body><h1>Service Unavailable</h1></body></html>")
	case Silence:
		select {
		case <-r.Context().Done():
		case <-time.After(longestSilence):
		}
		panic(http.ErrAbortHandler)
	default:
		return false
	}
	return true
}

func (s *Store) record(charms []string) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kind Fault
	names := slices.Compact(slices.Sorted(slices.Values(append(charms, ""))))
	for _, name := range slices.Backward(names) {
		s.requests[name]++
		if f := s.faults[name]; kind == "" && f.left > 0 {
			kind = f.kind
			s.faults[name] = fault{f.kind, f.left - 1}
		}
	}
	return kind
}
