package acctest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/juju/juju/api/client/storage"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// A status is as large as the model, so a removal that polled it would make a large destroy quadratic.
func TestRemoval_waitsWithoutReadingTheModel(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl, harness.Terraform("1.3"))
	stack := func(i int) string {
		db, web := fmt.Sprint("db", i), fmt.Sprint("web", i)
		return appHCL(db, dbCharm, "allow_data_loss = true") + appHCL(web, webCharm) +
			integrationHCL(db, sideHCL(web), sideHCL(db)) + offerHCL(db, db, `endpoint = "db"`)
	}
	tf.ApplyOnly(harness.MachineModel + stack(0) + stack(1) + stack(2))

	// The status that an apply reads at its start must not make the name of a replaced object look taken.
	replaced := tf.ApplyOnly(harness.MachineModel+stack(0)+stack(1)+stack(2), "-replace=juju_application.db0")
	harmless := fmt.Sprintf(`The plan replaces application "db0" in model %q`, tf.Model)
	harness.Equal(t, slices.DeleteFunc(replaced.Warnings, func(d terraform.Diagnostic) bool { return d.Summary == harmless }), nil)

	tf.Must(tf.Sandbox.Settle(tf.Model))
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Front.ResetCounts()
	polled := tf.Front.Inject(faultproxy.Rule{Call: "Application.SetRelationsSuspended", Skip: 3})
	apply := tf.StartApply(harness.MachineModel, "-refresh=false").Await(polled.Reached())
	harness.Equal(t, len(tf.Juju.Applications(tf.Model)), 6)
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	apply.Wait().ExpectSuccess()
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
	harness.Equal(t, tf.Front.Counts().Calls["Client.FullStatus"], 2) // one shows the loss at plan, and one is the gate's
}

// A removal that Juju never heard of leaves whole objects, which the next plan must not replace.
func TestRemoval_neverBegun(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults, harness.Terraform("0.14"))
	const impatient = `timeouts { delete = "1s" }` // for a deletion whose first call hangs
	plan := harness.MachineModel + appHCL("db", dbCharm, expiringHCL("delete")) + `
		resource "juju_storage_pool" "fast" {
		  model_uuid       = juju_model.this.uuid
		  name             = "fast"
		  storage_provider = "tmpfs"
		  ` + expiringHCL("delete") + `
		}`
	related := plan + appHCL("web", webCharm, "units = 0") + integrationHCL("db", sideHCL("web"), sideHCL("db"), impatient)
	tf.ApplyOnly(related)
	silence := tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.ListModels", Fault: faultproxy.Hang(), Times: faultproxy.Always})
	tf.Run("destroy", "-auto-approve", "-refresh=false", "-target=juju_integration.db").ExpectError("Cannot delete integration")
	silence.Remove()
	tf.ExpectEmptyPlan()

	tf.ApplyOnly(edited(t, related, impatient, ""))
	tf.ApplyOnly(plan)
	if !tf.Can(transport.ChangeStoragePools) { // The pool then just leaves the state.
		expectMet := faultEach(t, tf, faultproxy.Hang(), "Application.DestroyApplication")
		tf.Juju.Settle(tf.Model)
		tf.Run("destroy", "-auto-approve", "-target="+dbAddress).ExpectError("Cannot delete application")
		expectMet()
		tf.ExpectEmptyPlan()
		return
	}
	expectAllMet := faultEach(t, tf, faultproxy.Hang(), "Application.DestroyApplication", "Storage.RemovePool")
	tf.ApplyFails(harness.MachineModel, "Cannot delete application").ExpectError("Cannot delete storage pool")
	expectAllMet()
	tf.Plan(plan, "-refresh=false").ExpectEmpty()
	tf.ExpectEmptyPlan()
}

func TestRemoval_keepsStorage(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.Faults)
	model := edited(t, harness.KubernetesModel, "cloud {", "keep_storage = true\ncloud {")
	tf.ApplyOnly(model + appHCL("kept", `name = "db-k8s"`, "keep_storage = true") + appHCL("lost", `name = "db-k8s"`))
	tf.Juju.AwaitUnits(tf.Model, "kept", 1)
	stored := func() (owners map[string][]string) {
		tf.Juju.Settle(tf.Model) // Juju's list fails if storage goes meanwhile
		all, err := storage.NewClient(tf.Juju.Conn(tf.Model)).ListStorageDetails()
		tf.Must(err)
		owners = map[string][]string{}
		for _, details := range all {
			owners[details.OwnerTag] = append(owners[details.OwnerTag], details.StorageTag)
		}
		return owners
	}
	kept := stored()["unit-kept-0"]
	tf.ApplyOnly(model)
	tf.Juju.Eventually("only one store is left", func() bool { return len(slices.Concat(slices.Collect(maps.Values(stored()))...)) == 1 })
	harness.Equal(t, stored(), map[string][]string{"": kept})

	release := tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.DestroyModels", Params: `"destroy-storage":false`})
	tf.Destroy()
	harness.Equal(t, release.Hits(), 1)
}
