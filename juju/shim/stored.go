package shim

import (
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
	byID map[string]storedObject
}

type storedObject struct {
	Value
	// received is when Terraform last sent it.
	received time.Time
	// planned is true once a plan has had it as its prior state, and reading while it is refreshed.
	planned, reading bool
}

func idOf(object Value) string { return object.At("id").AsString() }

// replace swaps one state of an object for the next. Either may be null.
func (s *storedObjects) replace(old Value, current storedObject) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]storedObject{}
	}
	delete(s.byID, idOf(old))
	if id := idOf(current.Value); id != "" {
		current.received = time.Now()
		s.byID[id] = current
	}
}

func (s *storedObjects) get(id string) (storedObject, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, ok := s.byID[id]
	return object, ok
}

// findTainted returns a matching object that gets no plan of its own. Terraform
// handles other resources alongside, so one that may be on its way to a plan is waited for.
func (s *storedObjects) findTainted(ctx context.Context, matches func(Value) bool) (Value, bool) {
	s.mu.Lock()
	candidates := slices.Collect(maps.Values(s.byID))
	s.mu.Unlock()
	for _, candidate := range candidates {
		if candidate.planned || !matches(candidate.Value) {
			continue
		}
		id := idOf(candidate.Value)
		for object, ok := s.get(id); ok && !object.planned; object, ok = s.get(id) {
			if ctx.Err() != nil || !object.reading && time.Since(object.received) >= ownPlanWait {
				return object.Value, true
			}
			time.Sleep(10 * time.Millisecond)
		}
	}
	return Value{}, false
}
