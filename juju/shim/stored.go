package shim

import (
	"context"
	"sync"
	"time"
)

// ownPlanWait is how long an object may take to get a plan of its own once it
// has been read. Terraform asks for it at once, unless the object is tainted.
const ownPlanWait = 2 * time.Second

// storedObjects remembers the objects of one type that Terraform has shown us
// from its state. Every version of Terraform upgrades an object in the process
// that plans it, tainted or not and with or without a refresh.
type storedObjects struct {
	mu   sync.Mutex
	byID map[string]storedObject
}

type storedObject struct {
	Value
	// shown is when Terraform last showed it to us.
	shown time.Time
	// planned is true once a plan has had it as its prior state, and reading while it is refreshed.
	planned, reading bool
}

func idOf(object Value) string { return object.At("id").String() }

// replace swaps one state of an object for the next. Either may be null.
func (s *storedObjects) replace(old Value, current storedObject) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID = map[string]storedObject{}
	}
	delete(s.byID, idOf(old))
	if id := idOf(current.Value); id != "" {
		current.shown = time.Now()
		s.byID[id] = current
	}
}

func (s *storedObjects) get(id string) (Value, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, ok := s.byID[id]
	return object.Value, ok
}

// abandoned finds a matching object that gets no plan of its own. Terraform
// handles other resources alongside, so one that is on its way to a plan is waited for.
func (s *storedObjects) abandoned(ctx context.Context, wait time.Duration, matches func(Value) bool) (Value, bool) {
	for {
		undecided := false
		for _, object := range s.unplanned() {
			if !matches(object.Value) {
				continue
			}
			if ctx.Err() != nil || !object.reading && time.Since(object.shown) >= wait {
				return object.Value, true
			}
			undecided = true
		}
		if !undecided {
			return Value{}, false
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *storedObjects) unplanned() (objects []storedObject) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range s.byID {
		if !object.planned {
			objects = append(objects, object)
		}
	}
	return objects
}
