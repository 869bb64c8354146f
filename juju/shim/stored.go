package shim

import "sync"

// storedObjects remembers the objects of one type that Terraform has shown us
// from its state. Every version of Terraform upgrades an object in the process
// that plans it, tainted or not and with or without a refresh.
type storedObjects struct {
	mu      sync.Mutex
	byID    map[string]Value
	pending map[string]bool // IDs that no plan has accounted for
}

func idOf(object Value) string { return object.At("id").String() }

// replace swaps one state of an object for the next. Either may be null.
func (s *storedObjects) replace(old, current Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		s.byID, s.pending = map[string]Value{}, map[string]bool{}
	}
	delete(s.byID, idOf(old))
	delete(s.pending, idOf(old))
	if id := idOf(current); id != "" {
		s.byID[id], s.pending[id] = current, true
	}
}

// planned notes that a plan knows the object as its prior state.
func (s *storedObjects) planned(object Value) {
	s.replace(object, object)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, idOf(object))
}

func (s *storedObjects) find(id string, matches func(Value) bool) (Value, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if object, ok := s.byID[id]; ok {
		return object, true
	}
	for id := range s.pending {
		if matches(s.byID[id]) {
			return s.byID[id], true
		}
	}
	return Value{}, false
}

func (s *storedObjects) unplanned() (objects []Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.pending {
		objects = append(objects, s.byID[id])
	}
	return objects
}
