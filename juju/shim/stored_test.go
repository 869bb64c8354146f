package shim

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestStoredObjects_findTainted(t *testing.T) {
	db := object(Object{"id": "db"})
	for name, c := range map[string]struct {
		next storedObject
		want bool
	}{
		"it gets no plan": {storedObject{Value: db}, true},
		"it gets a plan":  {storedObject{Value: db, planned: true}, false},
		"it is gone":      {storedObject{Value: testType().null()}, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var stored storedObjects
			stored.replace(db, storedObject{Value: db, reading: true})
			go func() {
				time.Sleep(10 * ownPlanWait)
				stored.replace(db, c.next)
			}()
			if _, found := stored.findTainted(t.Context(), db.Equivalent); found != c.want {
				t.Errorf("after a slow read %s: found is %v", name, found)
			}
		})
	}
}
