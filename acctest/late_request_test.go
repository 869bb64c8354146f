package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/front"
)

// A controller that stalls can run a request long after its reply was lost, just as it is sent again.
func TestLateRequest_doublesNothing(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.ApplyOnly(harness.MachineModel + appHCL("web", webCharm, "units = 1"))

	resent, ranLate := make(chan struct{}), make(chan struct{})
	tf.Front.Inject(front.Rule{Call: "Application.AddUnits", Fault: front.Drop()})
	tf.Front.Inject(front.Rule{Call: "Application.AddUnits", Before: func() {
		close(resent)
		<-ranLate
	}})
	apply := tf.StartApply(harness.MachineModel + appHCL("web", webCharm, "units = 2")).Await(resent)
	tf.Juju.Scale(tf.Model, "web", 2)
	close(ranLate)
	apply.Wait().ExpectSuccess()
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/0", "web/1"})
	tf.ExpectEmptyPlan()
}
