package shim

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestStoredObjects_unplanned(t *testing.T) {
	db := object(Object{"id": "db"})
	for name, c := range map[string]struct {
		state Value
		stage stage
		want  int
	}{
		"it gets no plan":              {db, unplanned, 1},
		"it gets a new ID and no plan": {object(Object{"id": "other"}), unplanned, 1},
		"it is destroyed":              {db, plannedToDestroy, 1},
		"it gets a plan":               {db, planned, 0},
		"it is gone":                   {testType().null(), unplanned, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var stored storedObjects
			stored.advance(db, db, reading)
			go func() {
				time.Sleep(10 * ownPlanWait)
				stored.advance(db, c.state, c.stage)
			}()
			if found := stored.unplanned(t.Context(), func(storedObject) bool { return true }); len(found) != c.want {
				t.Errorf("after a slow read %s: found %d objects, want %d", name, len(found), c.want)
			}
		})
	}
}
