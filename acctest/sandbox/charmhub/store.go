package charmhub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	jujucharm "github.com/juju/charm/v12"
	"github.com/juju/juju/charmhub/transport"
)

var releasedAt = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// Store serves charms. Its methods are safe for concurrent use.
type Store struct {
	paths []string
	mux   *http.ServeMux

	mu       sync.Mutex
	charms   map[string]*charm
	faults   map[string]fault
	requests map[string]int
}

// New serves the charms at paths, each of which is a charm or a folder of charms. Where two hold the same name, the
// first wins. A path that is itself a charm must be a valid one.
func New(paths ...string) (*Store, error) {
	s := &Store{
		mux:      http.NewServeMux(),
		charms:   map[string]*charm{},
		faults:   map[string]fault{},
		requests: map[string]int{},
	}
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		sources, err := sourcesAt(path)
		if err != nil {
			return nil, fmt.Errorf("looking for charms: %w", err)
		}
		if len(sources) > 0 && sources[0].path == path {
			if _, err := readCharm(sources[0].name, sources[0]); err != nil {
				return nil, err
			}
		}
		s.paths = append(s.paths, path)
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

// Metadata returns what a charm declares, or nil if the store has no such charm.
func (s *Store) Metadata(name string) (*jujucharm.Meta, error) {
	c, err := s.byName(name)
	if err == nil {
		return c.meta, nil
	}
	if asAPIError(err).Code == transport.ErrorCodeNameNotFound {
		return nil, nil
	}
	return nil, err
}

// Publish adds a charm, a revision or a release.
func (s *Store) Publish(p Publication) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	original, err := s.load(cmp.Or(p.CopyOf, p.Charm))
	if err != nil {
		return err
	}
	next := &charm{
		catalogue: original.with(p), name: p.Charm, files: maps.Clone(original.files), meta: original.meta, manifestBases: original.manifestBases,
	}
	if p.CopyOf != "" {
		renamed, err := Overlay("name: " + strconv.Quote(p.Charm)).apply(original.files[metadataFile].data)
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
	var searched []string
	for _, path := range s.paths {
		sources, _ := sourcesAt(path) // a folder that has gone holds no charm
		if matches := slices.DeleteFunc(slices.Clone(sources), func(from source) bool { return !from.isNamed(name) }); len(matches) > 0 {
			c, err := readFirst(name, matches)
			if err == nil {
				s.charms[name] = c
			}
			return c, err
		}
		searched = append(searched, path+", which has "+describe(sources))
	}
	where := "The sandbox has no charms, since it was started without -charms."
	if len(searched) > 0 {
		where = fmt.Sprintf("The sandbox looked for %q in %s.", name, strings.Join(searched, "; and in "))
	}
	return nil, refusal(transport.ErrorCodeNameNotFound, "The Charm with the given name was not found in the Store. %s", where)
}

// readFirst reads the first of a charm's sources. Charmcraft packs a file for each platform, so packed ones pool their bases.
func readFirst(name string, sources []source) (*charm, error) {
	c, err := readCharm(name, sources[0])
	if err != nil || !sources[0].packed {
		return c, err
	}
	for _, from := range sources[1:] {
		other, err := readCharm(name, from)
		if err != nil {
			return nil, err
		}
		for _, base := range other.manifestBases {
			if !slices.Contains(c.manifestBases, base) {
				c.manifestBases = append(c.manifestBases, base)
			}
		}
	}
	return c, nil
}

// describe names some charms for an error. Those that cannot be read come first, since the wanted one may be among them.
func describe(sources []source) string {
	const shown = 8
	var unreadable, names []string
	for _, from := range sources {
		if from.name == "" {
			unreadable = append(unreadable, filepath.Base(from.path)+" (unreadable)")
		} else if !slices.Contains(names, from.name) {
			names = append(names, from.name)
		}
	}
	switch names = append(unreadable, names...); {
	case len(names) == 0:
		return "no charmcraft.yaml, metadata.yaml or .charm file, and no folder with one of the first two"
	case len(names) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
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
	for _, path := range s.paths {
		sources, _ := sourcesAt(path) // a folder that has gone holds no charm
		for _, from := range sources {
			for _, name := range []string{from.name, from.alias} {
				if charmID(name) == id {
					return name
				}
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
