package acctest

import (
	"maps"
	"slices"
	"testing"

	"github.com/juju/juju/api/client/storage"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

var shopPlan = harness.MachineModel + appHCL("db", dbCharm) + appHCL("web", webCharm) +
	integrationHCL("db", sideHCL("web"), sideHCL("db")) + offerHCL("db", "db", `endpoints = ["db"]`)

func TestDrift_removedObjectsArePlannedAgain(t *testing.T) {
	tf := harness.New(t)
	tf.ApplyOnly(shopPlan)
	tf.Juju.RemoveRelation(tf.Model, "web", "db")
	tf.Juju.RemoveOffer(tf.Attr("juju_offer.db", "url"))
	tf.Juju.RemoveApplication(tf.Model, "web")
	missing := harness.Actions{webAddress: harness.Create, "juju_integration.db": harness.Create, "juju_offer.db": harness.Create}
	applyExactly(tf, shopPlan, missing)

	tf.Juju.DestroyModel(tf.Model)
	missing[modelAddress], missing[dbAddress] = harness.Create, harness.Create
	applyExactly(tf, shopPlan, missing)
	harness.Equal(t, tf.Juju.Related(tf.Model, "web", "db"), true)

	// Without a refresh, Delete itself meets what has gone.
	tf.Juju.RemoveOffer(tf.Attr("juju_offer.db", "url"))
	tf.Juju.RemoveApplication(tf.Model, "web")
	tf.Destroy("-refresh=false")
	tf.ApplyOnly(shopPlan)
	tf.Juju.DestroyModel(tf.Model)
	tf.Destroy("-refresh=false")
}

func TestDrift_createWaitsOutADyingNamesake(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.Faults)
	plan := harness.MachineModel + appHCL("web", webCharm)
	tf.ApplyOnly(plan)
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Juju.StartRemovingApplication(tf.Model, "web")
	look := tf.Front.Inject(faultproxy.Rule{Call: "Application.ApplicationsInfo", After: func() { _ = tf.Sandbox.ResumeAgents(tf.Model) }})
	tf.Apply(plan)
	harness.Equal(t, look.Hits(), 1)
	harness.Equal(t, tf.Juju.Units(tf.Model, "web"), []string{"web/1"})
}

func TestRemoval_stuckUnit(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl, harness.PlanWarnings)
	plan := harness.MachineModel + appHCL("web", webCharm, expiringHCL("delete"))
	tf.ApplyOnly(plan)
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, `hook failed: "stop"`))
	tf.ApplyFails(harness.MachineModel, `Cannot delete application "web"`, "web/0", "hook failed", "force_destroy")
	tf.Plan(plan).Expect(webAddress, harness.Replace).ExpectWarning("still removing")

	skipping := tf.Fork()
	skipping.WriteFile("terraform.tfstate", tf.ReadFile("terraform.tfstate"))
	skipping.Setenv("JUJU_SKIP_FAILED_DELETION", "true")
	skipping.ApplyOnly(harness.MachineModel).ExpectWarning("Could not delete", "web/0", "skip_failed_deletion")
	harness.Equal(t, skipping.Has(webAddress), false)

	tf.ApplyOnly(harness.MachineModel + appHCL("web", webCharm, "force_destroy = true", "force_no_wait = true"))
	tf.Apply(harness.MachineModel)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
}

// A removal that Juju never heard of leaves whole objects, which the next plan must not replace.
func TestRemoval_neverBegun(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Terraform("0.14"))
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
	expectAllMet := faultEach(t, tf, faultproxy.Hang(), "Application.DestroyApplication", "Storage.RemovePool")
	tf.ApplyFails(harness.MachineModel, "Cannot delete application").ExpectError("Cannot delete storage pool")
	expectAllMet()
	tf.Plan(plan, "-refresh=false").ExpectEmpty()
	tf.ExpectEmptyPlan()
}

func TestRemoval_stuckModel(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	plan := edited(t, harness.MachineModel, "cloud {", expiringHCL("delete")+"\ncloud {")
	tf.ApplyOnly(plan)
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AwaitUnits(tf.Model, "web", 1)
	tf.Must(tf.Sandbox.SetUnitStatus(tf.Model, "web/0", control.Error, `hook failed: "stop"`))
	tf.Run("destroy", "-auto-approve").ExpectError("Cannot delete model", "web/0", "hook failed", "force_destroy")
	tf.ApplyOnly(edited(t, plan, expiringHCL("delete"), "force_destroy = true\nforce_no_wait = true"))
	tf.Destroy()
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
