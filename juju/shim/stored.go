package shim

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// ownPlanWait is how long an object may take to get a plan of its own once it
// has been read. Terraform asks for that plan at once, unless the object is tainted.
const ownPlanWait = 5 * time.Second

// storedObjects remembers the objects of one type that Terraform has sent from its state. The protocol has no
// word for "tainted": such an object is upgraded and read like any other, and then planned as if it did not exist.
type storedObjects struct {
	mu   sync.Mutex
	byID map[string]*storedObject
}

type storedObject struct {
	Value
	stage stage
	// since is when it reached that stage.
	since time.Time
	// refreshed is true if this process has read it.
	refreshed bool
}

// stage is how far Terraform has got with a stored object.
type stage int

const (
	unplanned stage = iota
	reading
	planned // also an object that is gone, since no plan is to come for it
	plannedToDestroy
)

func idOf(object Value) string { return object.At("id").AsString() }

// advance records the next state of an object, whose ID a Read may have changed. Either state may be null.
func (s *storedObjects) advance(old, current Value, next stage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]*storedObject{}
	}
	object := cmp.Or(s.byID[idOf(old)], &storedObject{})
	delete(s.byID, idOf(old))
	*object = storedObject{current, next, time.Now(), object.refreshed || next == reading}
	if id := idOf(current); id != "" {
		s.byID[id] = object
	} else {
		object.stage = planned
	}
}

func (s *storedObjects) get(id string) (object storedObject, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stored := s.byID[id]; stored != nil {
		return *stored, true
	}
	return object, false
}

func (s *storedObjects) current(object *storedObject) storedObject {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *object
}

// unplanned returns the matching objects that Terraform has not planned to keep. Terraform plans resources concurrently, so
// this waits for an object whose plan may still come.
func (s *storedObjects) unplanned(ctx context.Context, matches func(storedObject) bool) (found []storedObject) {
	s.mu.Lock()
	candidates := slices.Collect(maps.Values(s.byID))
	s.mu.Unlock()
	for _, candidate := range candidates {
		for object := s.current(candidate); object.stage != planned && matches(object); object = s.current(candidate) {
			overdue := object.stage == unplanned && time.Since(object.since) >= ownPlanWait
			if overdue || object.stage == plannedToDestroy || ctx.Err() != nil {
				found = append(found, object)
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return found
}
