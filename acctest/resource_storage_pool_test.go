package acctest

import (
	"fmt"
	"testing"

	"github.com/juju/juju/api/client/storage"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

func storagePoolHCL(name, provider, more string) string {
	return inModelHCL("juju_storage_pool", name, fmt.Sprintf("name = %q", name), fmt.Sprintf("storage_provider = %q", provider), more)
}

// livePools describes those of the named pools that exist.
func livePools(tf *harness.Test, names ...string) map[string]string {
	pools, err := storage.NewClient(tf.Juju.Conn(tf.Model)).ListPools([]string{"tmpfs", "rootfs", "loop"}, names)
	tf.Must(err)
	described := map[string]string{}
	for _, pool := range pools {
		described[pool.Name] = fmt.Sprint(pool.Provider, " ", pool.Attrs)
	}
	return described
}

func TestStoragePool_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Capability(transport.ChangeStoragePools))
	uuid := tf.Juju.AddModel(tf.Model)
	tf.Apply(storagePoolHCL("fast", "tmpfs", `attributes = { size = 1, note = "", gone = "soon" }`) + storagePoolHCL("plain", "loop", `attributes = { a = "b" }`))
	harness.Equal(t, livePools(tf, "fast", "plain"), map[string]string{"fast": "tmpfs map[gone:soon note: size:1]", "plain": "loop map[a:b]"})
	tf.ExpectAttr("juju_storage_pool.fast", "id", uuid+":fast")

	changed := storagePoolHCL("fast", "tmpfs", `attributes = { size = 2 }`) + storagePoolHCL("plain", "loop", "")
	want := map[string]string{"fast": "tmpfs map[size:2]", "plain": "loop map[]"}
	tf.ApplyOnly(changed)
	harness.Equal(t, livePools(tf, "fast", "plain"), want)

	pools := storage.NewClient(tf.Juju.Conn(tf.Model))
	tf.Must(pools.RemovePool("plain"))
	tf.Must(pools.UpdatePool("fast", "tmpfs", map[string]any{"size": 3, "extra": true}))
	tf.ApplyOnly(changed + `
		data "juju_storage_pool" "found" {
		  model = local.model
		  name  = "fast"
		}`)
	harness.Equal(t, livePools(tf, "fast", "plain"), want)
	tf.ExpectAttr("data.juju_storage_pool.found", "storage_provider", "tmpfs")

	tf.Reimport("juju_storage_pool.fast", tf.Model+":fast")
	tf.PlanFails(storagePoolHCL("fast", "tmpf", ""), `no storage provider "tmpf"`, `did you mean "tmpfs"`)
	tf.Config(changed)
	tf.Destroy()
	harness.Equal(t, livePools(tf, "fast", "plain"), nil)
}

func TestStoragePool_faults(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Kubernetes, harness.Capability(transport.ChangeStoragePools))
	tf.Juju.AddKubernetesModel(tf.Model)
	tf.Must(storage.NewClient(tf.Juju.Conn(tf.Model)).CreatePool("taken", "tmpfs", map[string]any{}))
	const create = "Storage.CreatePool"
	tf.Front.Inject(faultproxy.Rule{Call: create, Params: `"lost"`, Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: create, Params: `"refused"`, Times: faultproxy.Always, Fault: faultproxy.Refuse("", "the pool is not allowed")})
	tf.Front.Inject(faultproxy.Rule{Call: create, Params: `"late"`, Times: faultproxy.Always, Fault: faultproxy.WithholdReply()})
	plan := storagePoolHCL("lost", "tmpfs", "") + storagePoolHCL("refused", "rootfs", "") + storagePoolHCL("late", "tmpfs", expiringHCL("create"))
	tf.ApplyFails(plan+storagePoolHCL("taken", "rootfs", ""), `storage pool "refused"`, "not allowed").ExpectError(`"taken" already exists`, "terraform import")
	harness.Equal(t, tf.State().Managed(), []string{"juju_storage_pool.late", "juju_storage_pool.lost"})

	tf.Front.ClearRules()
	tf.Apply(plan)
	inUse := tf.Front.Inject(faultproxy.Rule{Call: "Storage.RemovePool", Params: `"lost"`, Fault: faultproxy.Refuse("", `storage pool "lost" in use`)})
	tf.Destroy()
	harness.Equal(t, inUse.Hits(), 1)
	harness.Equal(t, livePools(tf, "lost", "refused", "late", "taken"), map[string]string{"taken": "tmpfs map[]"})
}
