package client

import (
	"testing"
	"time"

	"github.com/juju/juju/rpc/params"
)

func TestCauseOf(t *testing.T) {
	for _, test := range []struct {
		model, machine, agent, workload, message string
		want                                     Cause
	}{
		{"iaas", "running", "idle", "error", `hook failed: "install"`, HookFailed},
		{"iaas", "", "idle", "error", `cannot assign unit "db/0" to machine`, OtherError},
		{"iaas", "provisioning error", "allocating", "waiting", "waiting for machine", MachineFailed},
		{"iaas", "pending", "allocating", "waiting", "waiting for machine", 0},
		{"caas", "", "idle", "error", `hook failed: "ErrImage-relation-joined"`, HookFailed},
		{"caas", "", "idle", "error", `OCI image pull error: failed to pull and unpack image`, ImageNotPulled},
		{"caas", "", "idle", "error", `unknown container reason "ImagePullBackOff": Back-off pulling image`, ImageNotPulled},
		{"caas", "", "lost", "error", `crash loop backoff: back-off 10s restarting failed container`, ContainerFailed},
		{"caas", "", "allocating", "waiting", "installing agent", PodNotRunning},
		{"caas", "", "lost", "unknown", "agent lost", PodNotRunning},
		{"caas", "", "idle", "blocked", "0/1 nodes are available: 1 Insufficient memory.", PodNotRunning},
		{"caas", "", "idle", "blocked", "needs a database", 0},
	} {
		status := newStatus(params.FullStatus{
			Model:    params.ModelStatusInfo{Type: test.model},
			Machines: map[string]params.MachineStatus{"0": {Id: "0", InstanceStatus: params.DetailedStatus{Status: test.machine}}},
		})
		unit := Unit{Name: "db/0", Machine: "0", AgentStatus: test.agent, Status: test.workload, Message: test.message}
		if got := status.causeOf(unit); got != test.want {
			t.Errorf("%+v: got cause %d", test, got)
		}
	}
}

func TestErrorHistory(t *testing.T) {
	// A look is one status: its time, the unit's problem, and the time that Juju gives for that.
	type look struct {
		second int64
		cause  Cause
		stamp  int64
	}
	// In each series the last look, and no other, ends the wait.
	for name, looks := range map[string][]look{
		"a new hook error":             {{0, 0, 0}, {1, HookFailed, 1}},
		"a hook that fails again":      {{0, HookFailed, 0}, {9, HookFailed, 0}, {10, HookFailed, 10}},
		"a hook that is never retried": {{0, HookFailed, 0}, {359, HookFailed, 0}, {360, HookFailed, 0}},
		"a new image error":            {{0, PodNotRunning, 0}, {1, ImageNotPulled, 1}},
		"an old image error, reworded": {{0, ImageNotPulled, 0}, {5, ImageNotPulled, 5}, {359, ImageNotPulled, 300}, {360, ImageNotPulled, 300}},
		"a hook after a mended image":  {{0, ImageNotPulled, 0}, {5, HookFailed, 5}},
		"a container that recovers once": {
			{0, 0, 0}, {1, ContainerFailed, 1}, {50, 0, 0}, {70, ContainerFailed, 70}, {129, ContainerFailed, 99}, {130, ContainerFailed, 99},
		},
		"a pod that is slow to start": {{0, PodNotRunning, 0}, {9999, PodNotRunning, 0}, {10000, HookFailed, 1}},
		"a machine that fails":        {{0, 0, 0}, {1, MachineFailed, 0}, {61, MachineFailed, 0}},
	} {
		var history errorHistory
		for i, look := range looks {
			var problems []Problem
			if look.cause != 0 {
				problems = []Problem{{Unit{Name: "db/0", agentSince: time.Unix(look.stamp, 0)}, look.cause}}
			}
			if got, want := len(history.fatal(problems, time.Unix(look.second, 0))) > 0, i == len(looks)-1; got != want {
				t.Errorf("%s: at second %d the wait ends: %t, want %t", name, look.second, got, want)
			}
		}
	}
}
