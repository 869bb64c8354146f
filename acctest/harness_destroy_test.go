package acctest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/juju/juju/api/client/spaces"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/harness/terraform"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// The models, applications, offer and secret that the resources refer to outlive the destroy, so each
// object is seen to go by itself, and not with what holds it.
func TestHarness_destroyChecksEveryType(t *testing.T) {
	s := newAccessScene(t, harness.SandboxControl)
	tf, pods := s.Test, s.Name("pods")
	tf.Juju.Deploy(tf.Model, "web", "web")
	tf.Juju.AddKubernetesModel(pods)
	tf.Juju.Deploy(pods, "web", "web-k8s")
	tf.Must(spaces.NewAPI(tf.Juju.Conn(tf.Model)).CreateSpace("old", nil, true))
	tf.ApplyOnly(s.plan("") + secondModelHCL("cloud { name = local.machine_cloud }") + machineHCL("this") +
		inModelHCL("juju_application", "this", `name = "spare"`, "units = 0", `charm { name = "web" }`) +
		inModelHCL("juju_integration", "this", `application { name = "web" }`, `application { name = "db" }`) +
		inModelHCL("juju_offer", "this", `application_name = "web"`, `endpoints = ["website"]`) +
		inModelHCL("juju_secret", "this", `value = { token = "t" }`) +
		inModelHCL("juju_access_secret", "this", fmt.Sprintf("secret_id = %q", addForeignSecret(tf, "old")), `applications = ["web"]`) +
		inModelHCL("juju_open_ports", "machine", `application = "web"`, `ports = "80"`) +
		edited(t, inModelHCL("juju_open_ports", "pod", `application = "web"`, `ports = "80"`), "local.model", fmt.Sprintf("%q", pods)) +
		spaceBlock("this", "new", "") + subnetBlock("this", control.Subnets[1], `"old"`, "") + storagePoolHCL("fast", "tmpfs", "") +
		modelDefaultsHCL("this", `"${local.model}-home"`, `config = { ftp-proxy = "ftp://proxy.example.test" }`) +
		actionOnDB("this", "backup", "") + inModelHCL("juju_wait", "this", `applications = ["db"]`, `settle_time = "0s"`))

	applied, types := tf.State(), map[string]bool{}
	for _, resource := range applied.Resources {
		types[resource.Type] = true
	}
	harness.Equal(t, len(types), 21) // juju_secret_backend needs a later Terraform, so its own test does this for it
	objects := slices.DeleteFunc(applied.Managed(), func(address string) bool {
		return address == "juju_action.this" || address == "juju_wait.this"
	})
	harness.Equal(t, tf.Leftovers(applied), objects)

	tf.Destroy()
	_, absent, err := tf.Juju.Admin.Survey(applied)
	tf.Must(err)
	harness.Equal(t, absent, objects)
}

// The proxy reports a removal that never reached the controller, so Terraform's destroy succeeds.
func TestHarness_destroyCheckFindsALeftover(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Capability(transport.ChangeStoragePools))
	tf.Juju.AddModel(tf.Model)
	tf.ApplyOnly(storagePoolHCL("left", "tmpfs", "") + storagePoolHCL("removed", "tmpfs", ""))
	applied := tf.State()
	tf.Front.Inject(faultproxy.Rule{Call: "Storage.RemovePool", Params: `"left"`, Fault: faultproxy.Answer(`{"results":[{}]}`)})
	tf.Run("destroy", "-auto-approve").ExpectSuccess()
	harness.Equal(t, tf.Leftovers(applied), []string{"juju_storage_pool.left"})
}

func TestHarness_destroyCheckRefusesAnUnknownType(t *testing.T) {
	state := &terraform.State{Resources: map[string]terraform.Resource{"juju_novelty.this": {Type: "juju_novelty", Managed: true}}}
	_, _, err := admin.New(admin.Account{}).Survey(state)
	harness.Contains(t, fmt.Sprint(err), "the type juju_novelty is not among the finders")
}
