package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// Speed comes from how little is asked, so that is what this holds.
func TestCalls_areFewAndShared(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Kubernetes, harness.Terraform("1.3"))
	const pairs = 6
	plan := harness.KubernetesModel
	for i := range pairs {
		db, web := fmt.Sprint("db", i), fmt.Sprint("web", i)
		plan += appHCL(db, `name = "db-k8s"`, "config = { port = 1 }", "resources = { image = 1 }") + appHCL(web, `name = "web-k8s"`) +
			integrationHCL(db, sideHCL(web), sideHCL(db)+`; endpoint = "db"`) + offerHCL(db, db, `endpoint = "db"`)
	}
	tf.Plan(plan)
	harness.Equal(t, tf.Front.Counts().Logins, map[string]int{faultproxy.Controller: 1})

	tf.Front.ResetCounts()
	tf.ApplyOnly(plan)
	calls := tf.Front.Counts().Calls
	harness.Equal(t, calls["Charms.ResolveCharms"], 2)
	if statuses := calls["Client.FullStatus"]; statuses > 2 {
		t.Errorf("the apply read the whole model %d times", statuses)
	}

	tf.Front.ResetCounts()
	tf.ExpectEmptyPlan()
	counts := tf.Front.Counts()
	harness.Equal(t, counts.Logins, map[string]int{faultproxy.Controller: 1, tf.Juju.UUID(tf.Model): 1})
	if counts.TotalCalls() > 2*pairs+10 || counts.Calls["Client.FullStatus"] != 1 {
		t.Errorf("an unchanged plan of %d applications made these calls: %v", 2*pairs, counts.Calls)
	}

	tf.Front.ResetCounts()
	tf.ExpectEmptyPlan("-refresh=false")
	harness.Equal(t, tf.Front.Counts().Connections, 0)
}
