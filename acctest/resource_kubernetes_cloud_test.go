package acctest

import (
	"fmt"
	"testing"

	cloudapi "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/modelmanager"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
)

func TestKubernetesCloud_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Superuser, harness.SandboxControl)
	cluster, name := newMockCluster(t), tf.Name("k8s")
	plan := func(user, more string) string {
		return fmt.Sprintf(`
			resource "juju_kubernetes_cloud" "this" {
			  name              = "${local.model}-k8s"
			  kubernetes_config = %q
			  %s
			}`, cluster.kubeconfig(user), more)
	}
	const model = `
		resource "juju_model" "this" {
		  name       = local.model
		  credential = juju_kubernetes_cloud.this.credential
		  cloud { name = juju_kubernetes_cloud.this.name }
		}`
	expect := func(token string, collections []string) {
		t.Helper()
		harness.Equal(t, controllerCredential(tf, name, name)["Token"], token)
		harness.Equal(t, cluster.collections(), collections)
	}
	first := plan(clusterAdminUser, "storage_class_name = \"fast\"\nparent_cloud_name = \"lxd\"\nparent_cloud_region = \"here\"") + model

	cluster.misbehave("clusterrolebindings", false)
	tf.ApplyFails(first, "making the ClusterRoleBinding", "clusterrolebindings is forbidden")
	expect("", nil)
	harness.Equal(t, cloudNamed(tf, name), nil)

	cluster.misbehave("", true)
	tf.Apply(first)
	expect(clusterAccountToken, wholeServiceAccount)
	tf.ExpectAttr("juju_kubernetes_cloud.this", "id", name+":"+name)
	harness.Equal(t, cloudNamed(tf, name).Endpoint, cluster.URL)
	harness.Equal(t, cloudNamed(tf, name).CACertificates, []string{cluster.authority()})
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["workload-storage"], "fast")
	tf.Run("destroy", "-auto-approve", "-target=juju_model.this").ExpectSuccess()

	tf.Apply(plan(clusterAdminUser, "storage_class_name = \"slow\"\nskip_service_account_creation = true\nparent_cloud_name = \"maas\"")).
		ExpectWarning("parent_cloud_name", "only saved in the state")
	expect(clusterAdminToken, nil)
	defaults, err := modelmanager.NewClient(tf.Juju.Controller()).ModelDefaults(name)
	tf.Must(err)
	harness.Equal[any](t, defaults["workload-storage"].Controller, "slow")

	// An import lacks the kubeconfig, which is then applied in place. This one logs in through a plugin.
	plugin := plan(fmt.Sprintf(`{exec: {command: echo, args: ['{"status": {"token": %q}}']}}`, clusterAdminToken), "")
	tf.Run("state", "rm", "juju_kubernetes_cloud.this").ExpectSuccess()
	tf.Import("juju_kubernetes_cloud.this", name+":"+name)
	tf.Apply(plugin)
	expect(clusterAccountToken, wholeServiceAccount)

	clouds := cloudapi.NewClient(tf.Juju.Controller())
	tf.Must(clouds.RevokeCredential(names.NewCloudCredentialTag(name+"/"+tf.Account.Username+"/"+name), false))
	tf.ApplyOnly(plugin)
	expect(clusterAccountToken, wholeServiceAccount)
	tf.Must(clouds.RemoveCloud(name))
	tf.ApplyOnly(plugin)
	expect(clusterAccountToken, wholeServiceAccount)

	cluster.misbehave("secrets", false)
	tf.Destroy().ExpectWarning("Could not remove the service account", "juju-credential-")
	expect("", []string{"secrets"})
	harness.Equal(t, cloudNamed(tf, name), nil)
}
