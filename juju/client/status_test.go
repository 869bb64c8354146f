package client

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/readcache"
)

func TestStatusWith_readsAgainWhileTheApplicationIsAnError(t *testing.T) {
	for name, c := range map[string]struct {
		asked         string
		broken, reads int
	}{
		"a passing error":       {"db", 2, 3},
		"another application's": {"web", 2, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			reads := 0
			m := &Model{status: readcache.New(noWrites{}, func(context.Context) (*Status, error) {
				applications := map[string]params.ApplicationStatus{"db": {}, "web": {}}
				if reads++; reads <= c.broken {
					applications["db"] = params.ApplicationStatus{Err: &params.Error{Message: "workload not found"}}
				}
				return newStatus(params.FullStatus{Applications: applications}), nil
			})}
			status, err := m.statusWith(t.Context(), c.asked)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if failure := status.full.Applications[c.asked].Err; failure != nil || reads != c.reads {
				t.Errorf("%s: got the error %v after %d reads, want none after %d", name, failure, reads, c.reads)
			}
		})
	}
}
