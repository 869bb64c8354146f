package charmhub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/juju/juju/charmhub/transport"
)

var releasedAt = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// Store serves charms. Its methods are safe for concurrent use.
type Store struct {
	dirs []string
	mux  *http.ServeMux

	mu       sync.Mutex
	charms   map[string]*charm
	faults   map[string]fault
	requests map[string]int
}

// New serves the charms in dirs. Where two hold the same name, the first wins.
func New(dirs ...string) (*Store, error) {
	for _, dir := range dirs {
		if _, err := os.ReadDir(dir); err != nil {
			return nil, fmt.Errorf("reading the folder of charms: %w", err)
		}
	}
	s := &Store{
		dirs:     dirs,
		mux:      http.NewServeMux(),
		charms:   map[string]*charm{},
		faults:   map[string]fault{},
		requests: map[string]int{},
	}
	s.mux.HandleFunc("POST /v2/charms/refresh", s.serveRefresh)
	s.handle("GET /v2/charms/info/{charm}", serveInfo)
	s.handle("GET /v2/charms/resources/{charm}/{resource}/revisions", serveResourceRevisions)
	s.handle("GET /download/{charm}/{revision}", serveArchive)
	s.handle("GET /download/{charm}/resources/{resource}/{revision}", serveResource)
	return s, nil
}

func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Archive returns a revision's ID and archive, with no fault and no request counted.
func (s *Store) Archive(name string, revision int) (id string, archive []byte, err error) {
	c, err := s.byName(name)
	if err != nil {
		return "", nil, err
	}
	if !c.hasRevision(revision) {
		return "", nil, revisionNotFound(nil)
	}
	b, err := c.build(revision)
	if err != nil {
		return "", nil, err
	}
	return charmID(name), b.archive.data, nil
}

// Publish adds a charm, a revision or a release.
func (s *Store) Publish(p Publication) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	source, err := s.load(cmp.Or(p.CopyOf, p.Charm))
	if err != nil {
		return err
	}
	next := &charm{catalogue: source.with(p), name: p.Charm, files: maps.Clone(source.files), manifestBases: source.manifestBases}
	if p.CopyOf != "" {
		renamed, err := Overlay("name: " + strconv.Quote(p.Charm)).apply(source.files[metadataFile].data)
		if err != nil {
			return err
		}
		next.files[metadataFile] = file{renamed, 0o644}
	}
	if err := next.validate(); err != nil {
		return err
	}
	if _, err := next.build(p.Number); err != nil {
		return err
	}
	s.charms[p.Charm] = next
	return nil
}

func (s *Store) byName(name string) (*charm, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.load(name)
}

func (s *Store) load(name string) (*charm, error) {
	if c, ok := s.charms[name]; ok {
		return c, nil
	}
	for _, dir := range s.dirs {
		if !filepath.IsLocal(name) || filepath.Base(name) != name {
			break
		}
		folder := filepath.Join(dir, name)
		if _, err := os.Stat(filepath.Join(folder, metadataFile)); err != nil {
			continue
		}
		c, err := readCharm(name, folder)
		if err != nil {
			return nil, fmt.Errorf("reading the charm in %s: %w", folder, err)
		}
		s.charms[name] = c
		return c, nil
	}
	return nil, refusal(transport.ErrorCodeNameNotFound, "The Charm with the given name was not found in the Store.")
}

// nameOf returns the name of the charm with an ID, or "".
func (s *Store) nameOf(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.charms {
		if charmID(name) == id {
			return name
		}
	}
	for _, dir := range s.dirs {
		entries, _ := os.ReadDir(dir) // a folder that has gone holds no charm
		for _, entry := range entries {
			if charmID(entry.Name()) == id {
				return entry.Name()
			}
		}
	}
	return ""
}

func (s *Store) handle(pattern string, serve func(http.ResponseWriter, *http.Request, *charm) error) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("charm")
		if s.intercept(w, r, name) {
			return
		}
		c, err := s.byName(name)
		if err == nil {
			err = serve(w, r, c)
		}
		if err != nil {
			writeError(w, asAPIError(err))
		}
	})
}

func serveArchive(w http.ResponseWriter, r *http.Request, c *charm) error {
	number, err := strconv.Atoi(r.PathValue("revision"))
	if err != nil || !c.hasRevision(number) {
		return revisionNotFound(nil)
	}
	b, err := c.build(number)
	if err != nil {
		return err
	}
	writeBlob(w, r, b.archive.data)
	return nil
}

func (c *charm) download(origin string, b *build) transport.Download {
	return b.archive.download(fmt.Sprintf("%s/download/%s/%d", origin, c.name, b.number))
}

// origin is the store's URL as the client knows it.
func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func refusal(code transport.APIErrorCode, format string, args ...any) *transport.APIError {
	return &transport.APIError{Code: code, Message: fmt.Sprintf(format, args...)}
}

// asAPIError reports a broken charm folder in the store's own form, so that
// the cause reaches whoever asked.
func asAPIError(err error) *transport.APIError {
	if refused, ok := errors.AsType[*transport.APIError](err); ok {
		return refused
	}
	return refusal(transport.ErrorCodeInconsistentData, "%v", err)
}

func writeError(w http.ResponseWriter, err *transport.APIError) {
	status := http.StatusBadRequest
	switch err.Code {
	case transport.ErrorCodeNameNotFound, transport.ErrorCodeResourceNotFound, transport.ErrorCodeRevisionNotFound:
		status = http.StatusNotFound
	}
	writeJSON(w, status, map[string]transport.APIErrors{"error-list": {*err}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has gone
}

func writeBlob(w http.ResponseWriter, r *http.Request, data []byte) {
	w.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(w, r, "", releasedAt, bytes.NewReader(data))
}
