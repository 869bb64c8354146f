package acctest

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// runLate loses the next call of that name, and runs it after all when it is sent again.
func runLate(t *testing.T, tf *harness.Test, call string) *faultproxy.Injection {
	conn := tf.Juju.Conn(tf.Model)
	facade, method, _ := strings.Cut(call, ".")
	var sent atomic.Pointer[json.RawMessage]
	tf.Front.Inject(faultproxy.Rule{Call: call, Fault: faultproxy.Drop(), Match: func(params json.RawMessage) bool {
		sent.CompareAndSwap(nil, &params)
		return true
	}})
	return tf.Front.Inject(faultproxy.Rule{Call: call, Before: func() {
		if err := conn.APICall(facade, conn.BestFacadeVersion(facade), "", method, sent.Load(), nil); err != nil {
			t.Error(err)
		}
	}})
}

// A controller that stalls can run a request long after its reply was lost.
func TestLateRequest_doublesNothing(t *testing.T) {
	web := func(units string) string {
		return inModelHCL("juju_application", "web", `charm { name = "web" }`, "units = "+units)
	}
	for name, c := range map[string]struct {
		call, before, plan string
		count              func(*harness.Test) int
	}{
		"unit": {"Application.AddUnits", web("0"), web("1"), func(tf *harness.Test) int { return len(tf.Juju.Units(tf.Model, "web")) }},
		"container": {"MachineManager.AddMachines", "", machineHCL("this", `placement = "lxd"`), func(tf *harness.Test) int {
			return len(tf.Juju.Status(tf.Model).Machines)
		}},
		"secret":       {"Secrets.CreateSecrets", "", inModelHCL("juju_secret", "this", `value = { token = "t" }`), countSecrets},
		"named secret": {"Secrets.CreateSecrets", "", inModelHCL("juju_secret", "this", `name = "api"`, `value = { token = "t" }`), countSecrets},
	} {
		t.Run(name, func(t *testing.T) {
			tf := harness.New(t, harness.Faults, harness.SandboxControl)
			tf.Juju.AddModel(tf.Model)
			if c.before != "" {
				tf.ApplyOnly(c.before)
			}
			late := runLate(t, tf, c.call)
			tf.Apply(c.plan).ExpectNoWarnings()
			harness.Equal(t, late.Hits(), 1)
			harness.Equal(t, c.count(tf), 1)
		})
	}
}

func countSecrets(tf *harness.Test) int { return len(liveSecrets(tf)) }
