package acctest

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const timeoutsHere = "# timeouts"

// applyIntoFaults applies a configuration until every injection is done with its call, and then ends the apply in the named way.
func applyIntoFaults(tf *harness.Test, ending, plan, timeout string, injections ...*faultproxy.Injection) *harness.Result {
	defer tf.Front.ClearRules()
	if strings.HasPrefix(ending, "timeout") {
		plan = strings.ReplaceAll(plan, timeoutsHere, `timeouts { create = "`+timeout+`" }`)
	}
	process := tf.StartApply(plan, "-parallelism=20")
	for _, injection := range injections {
		process.Await(injection.Done())
	}
	if ending == "interrupt" {
		process.Interrupt()
	}
	return process.Wait()
}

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

// itemError answers a bulk call of one item with an error for that item.
func itemError(code, message string) faultproxy.Fault {
	return faultproxy.Answer(fmt.Sprintf(`{"results":[{"error":{"code":%q,"message":%q}}]}`, code, message))
}

// faultEach makes the next call of each name go wrong. The function that it returns checks that each was made.
func faultEach(t *testing.T, tf *harness.Test, fault faultproxy.Fault, calls ...string) (expectAllMet func()) {
	injections := map[string]*faultproxy.Injection{}
	for _, call := range calls {
		injections[call] = tf.Front.Inject(faultproxy.Rule{Call: call, Fault: fault})
	}
	return func() {
		t.Helper()
		for call, injection := range harness.NotEmptyMap(t, injections) {
			if injection.Hits() == 0 {
				t.Errorf("no call to %s met its fault; the calls were %v", call, tf.Front.Counts().Calls)
			}
		}
	}
}

// outageAt takes every address down in place of running a call, and then closes the channel.
func outageAt(tf *harness.Test, call string, mode faultproxy.Mode) <-chan struct{} {
	return tf.Front.Inject(faultproxy.Rule{Call: call, Fault: faultproxy.Drop(), Before: func() {
		tf.Front.SetMode(mode)
		tf.Front.Cut()
	}}).Done()
}

// breakableCharm publishes a copy of a charm, whose faults reach no other test.
func breakableCharm(tf *harness.Test, original string) string {
	name := original + "-" + strings.ReplaceAll(tf.Model, "-", "")
	tf.Must(tf.Sandbox.PublishCharm(charmhub.Publication{Charm: name, CopyOf: original}))
	return name
}

// silenceAfter runs the call that the rule picks and withholds its reply. The channel closes once it has run.
func silenceAfter(tf *harness.Test, rule faultproxy.Rule) <-chan struct{} {
	rule.Fault = faultproxy.WithholdReply()
	return tf.Front.Inject(rule).Done()
}
