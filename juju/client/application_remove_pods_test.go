package client

import (
	"testing"

	"github.com/juju/juju/core/status"
	"github.com/juju/juju/rpc/params"
)

func TestHasStartingPods(t *testing.T) {
	for _, test := range []struct {
		agent, message string
		storage        status.Status // "" for none
		scale          int
		want           bool
	}{
		{"idle", "", status.Attached, 1, false},
		{"executing", "running install hook", status.Attached, 1, false},
		{"executing", "running install hook", status.Pending, 1, true},
		{"allocating", "", status.Attached, 1, true},
		{"allocating", "", "", 1, false},
		{"executing", "running stop hook", "", 1, true},
		{"lost", "", "", 1, true},
		{"idle", "", status.Attached, 2, true},
		{"idle", "", "", 2, false},
	} {
		unit := params.UnitStatus{AgentStatus: params.DetailedStatus{Status: test.agent, Info: test.message}}
		inv := inventory{Status: newStatus(params.FullStatus{Applications: map[string]params.ApplicationStatus{
			"db": {Scale: test.scale, Units: map[string]params.UnitStatus{"db/0": unit}},
		}})}
		if test.storage != "" {
			inv.storage = newStorageListing([]params.StorageDetails{
				{StorageTag: "storage-data-0", OwnerTag: "unit-db-0", Status: params.EntityStatus{Status: test.storage}},
			}, nil)
		}
		for _, target := range []Target{{Application: "db"}, {Model: true}} {
			if got := inv.hasStartingPods(target); got != test.want {
				t.Errorf("%+v: got %t for %+v", test, got, target)
			}
		}
		if inv.hasStartingPods(Target{Application: "web"}) {
			t.Errorf("%+v: another application's removal would wait", test)
		}
	}
}
