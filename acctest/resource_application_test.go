package acctest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/juju/juju/api/client/application"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// Upstream 0.15 fails this apply, taints the database, and then destroys it over 20G against 20480M.
func TestApplication_constraints(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	plan := harness.MachineModel + appHCL("db", dbCharm, `constraints = "root-disk=20G mem=2048"`) + wholeOutputHCL(tf, dbAddress)
	tf.Apply(plan).ExpectNoWarnings()
	harness.Equal(t, tf.Juju.Constraints(tf.Model, "db").String(), "arch=amd64 mem=2048M root-disk=20480M")
	harness.Equal(t, tf.Output("whole.constraints"), "mem=2048M root-disk=20480M")
	tf.Plan(edited(t, plan, "root-disk=20G mem=2048", " mem=2G   root-disk=20480M")).ExpectEmpty()

	plan = edited(t, plan, "mem=2048", "mem=4G")
	applyInPlace(tf, plan, dbAddress)
	harness.Equal(t, tf.Juju.Constraints(tf.Model, "db").String(), "arch=amd64 mem=4096M root-disk=20480M")

	tf.Juju.SetConstraints(tf.Model, "db", "mem=1G")
	tf.Plan(plan).Expect(dbAddress, harness.Update)
	tf.Plan(edited(t, plan, "mem=4G", "mem=4G arch=amd64")).Expect(dbAddress, harness.Update)
	tf.PlanFails(edited(t, plan, "mem=4G", "mem=4G arch=arm64"), "Refusing to replace", "a change to constraints", "data/")

	tf.Apply(edited(t, plan, `constraints = "root-disk=20G mem=4G"`, ""))
	harness.Equal(t, tf.Juju.Constraints(tf.Model, "db").Mem, nil)
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
	tf.Destroy()
}

func TestApplication_config(t *testing.T) {
	tf := harness.New(t, harness.Machines)
	const awkward = "a: [b]\n# 'c' \"d\" ${e} é\n"
	plan := harness.MachineModel + appHCL("db", dbCharm, `trust = true
		config = {
		  ratio = "2.0"
		  port  = 5432
		  debug = "True"
		  name  = ""
		  motd  = "a: [b]\n# 'c' \"d\" $${e} é\n"
		  legacy = null
		}`) + appHCL("web", webCharm, `config = { title = "1.10", port = juju_application.db.charm[0].revision }`)
	tf.Apply(plan)
	config := tf.Juju.Config(tf.Model, "db")
	harness.Equal(t, []string{config["ratio"], config["debug"], config["name"], config["motd"], config["trust"]}, []string{"2", "true", "", awkward, "true"})
	tf.ExpectAttr(dbAddress, "config.ratio", "2.0")
	reimportBy(tf, func(id string) string { return tf.Model + id[strings.Index(id, ":"):] }, dbAddress)

	// A key that the configuration never named is left alone, one that it drops is reset, and drift is undone.
	tf.Juju.SetConfig(tf.Model, "web", map[string]string{"debug": "true", "port": "9"})
	plan = edited(t, plan, `"2.0"`, `"0.25"`, "trust = true", "", `"1.10"`, `"1.1"`)
	applyInPlace(tf, plan, dbAddress, webAddress)
	plan = edited(t, plan, `debug = "True"`, "", `name  = ""`, "name = null", `title = "1.1",`, "")
	applyInPlace(tf, plan, dbAddress, webAddress)
	config = tf.Juju.Config(tf.Model, "db")
	harness.Equal(t, []string{config["ratio"], config["debug"], config["name"], config["trust"]}, []string{"0.25", "false", "main", "false"})
	config = tf.Juju.Config(tf.Model, "web")
	harness.Equal(t, []string{config["title"], config["port"], config["debug"]}, []string{"Welcome", "1", "true"})
}

func TestApplication_exposeAndBindings(t *testing.T) {
	tf := harness.New(t, harness.Subnets)
	units := boundUnitsHCL(tf)
	tf.ApplyOnly(harness.MachineModel)
	for i, name := range []string{"front", "back"} {
		tf.Must(spaces.NewAPI(tf.Juju.Conn(tf.Model)).CreateSpace(name, control.Subnets[i:i+1], true))
	}
	exposed := func() map[string]params.ExposedEndpoint { return tf.Juju.Application(tf.Model, "web").ExposedEndpoints }
	bound := func() []string {
		all := tf.Juju.Get(tf.Model, "web").EndpointBindings
		return []string{all[""], all["website"], all["db"]}
	}
	const bindings = `endpoint_bindings = [{ space = "front" }, { endpoint = "website", space = "front" }, { endpoint = "db", space = "back" }]`
	plan := harness.MachineModel + appHCL("web", webCharm, units, bindings, "expose {}")
	tf.Apply(plan)
	harness.Equal(t, bound(), []string{"front", "front", "back"})
	harness.Equal(t, exposed(), map[string]params.ExposedEndpoint{"": {ExposeToCIDRs: []string{"0.0.0.0/0", "::/0"}}})
	tf.Plan(edited(t, plan, "expose {}", `expose { cidrs = "::/0, 0.0.0.0/0" }`,
		bindings, `endpoint_bindings = [{ endpoint = null, space = "front" }, { endpoint = "db", space = "back" }]`)).ExpectEmpty()

	plan = edited(t, plan, bindings, `endpoint_bindings = [{ space = "back" }]`, "expose {}", `expose {
		  endpoints = "website, admin"
		  cidrs     = "192.0.2.9/24"
		  spaces    = "front"
		}`)
	if !tf.Can(transport.ExposeExtraBindings) {
		tf.PlanFails(plan, "does not support exposing an extra binding")
		plan = edited(t, plan, "website, admin", "website")
	}
	applyInPlace(tf, plan, webAddress)
	harness.Equal(t, bound(), []string{"back", "back", "back"})
	rule := params.ExposedEndpoint{ExposeToCIDRs: []string{"192.0.2.0/24"}, ExposeToSpaces: []string{"front"}}
	want := map[string]params.ExposedEndpoint{"website": rule, "admin": rule}
	if !tf.Can(transport.ExposeExtraBindings) {
		delete(want, "admin")
	}
	harness.Equal(t, exposed(), want)
	reimportBy(tf, sameID, webAddress)

	client := application.NewClient(tf.Juju.Conn(tf.Model))
	tf.Must(client.Expose("web", map[string]params.ExposedEndpoint{"db": {}}))
	tf.Must(client.MergeBindings(params.ApplicationMergeBindingsArgs{Args: []params.ApplicationMergeBindings{
		{ApplicationTag: "application-web", Bindings: map[string]string{"db": "front"}}}}))
	tf.Apply(plan)
	harness.Equal(t, bound(), []string{"back", "back", "back"})
	harness.Equal(t, exposed(), want)

	tf.Apply(harness.MachineModel + appHCL("web", webCharm, units))
	harness.Equal(t, bound(), []string{"alpha", "alpha", "alpha"})
	tf.Juju.ExpectNotExposed(tf.Model, "web")
}

func liveDirective(t *testing.T, tf *harness.Test, name, store string) (pool string, size, count uint64) {
	t.Helper()
	var reply params.ApplicationStorageGetResults
	args := params.Entities{Entities: []params.Entity{{Tag: "application-" + name}}}
	tf.Must(tf.Juju.Conn(tf.Model).APICall("Application", 22, "", "GetApplicationStorage", args, &reply))
	directive := reply.Results[0].StorageConstraints[store]
	if directive.Size == nil || directive.Count == nil {
		t.Fatalf("%s has no directive for %s: %v", name, store, reply)
	}
	return directive.Pool, *directive.Size, *directive.Count
}

func TestApplication_storageDirectives(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := harness.MachineModel + appHCL("db", dbCharm, `storage_directives = { data = "2048M,rootfs" }`)
	tf.Apply(plan)
	tf.ExpectAttr(dbAddress, "storage.0.size", "2G")
	tf.Plan(edited(t, plan, "2048M,rootfs", "rootfs,2G")).ExpectEmpty()
	if !tf.Can(transport.ShowDirectives) {
		tf.PlanFails(edited(t, plan, "2048M,rootfs", "tmpfs,4G"), "storage directives").At("storage_directives")
		return
	}

	if !tf.Can(transport.ChangeDirectives) {
		tf.PlanFails(edited(t, plan, "2048M", "3G"), "cannot change the storage directives").At("storage_directives")
		tf.Config(plan)
		reimportBy(tf, sameID, dbAddress)
		return
	}
	plan = edited(t, plan, `"2048M,rootfs"`, `"3G", backups = "rootfs,2,1G"`)
	applyInPlace(tf, plan, dbAddress)
	pool, size, _ := liveDirective(t, tf, "db", "data")
	_, _, count := liveDirective(t, tf, "db", "backups")
	harness.Equal(t, []any{pool, size, count}, []any{"rootfs", uint64(3072), uint64(2)})
	harness.Equal(t, tf.Juju.Units(tf.Model, "db"), []string{"db/0"})
	reimportBy(tf, sameID, dbAddress)

	tf.Front.CapFacade("Application", 21)
	tf.PlanFails(edited(t, plan, "3G", "4G"), "cannot change the storage directives").At("storage_directives")
}

func TestApplication_kubernetes(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes, harness.SandboxControl)
	plan := harness.KubernetesModel +
		appHCL("db", `name = "db-k8s"; channel = "14/stable"`, "units = 3", `storage_directives = { data = "1G" }`) +
		appHCL("pinned", `name = "db-k8s"; channel = "14/stable"`, "resources = { image = 1 }", "units = 0") +
		appHCL("daemon", `name = "daemon-k8s"`) +
		appHCL("filed", `name = "web-k8s"`, `resources = { image = "image.yaml" }`, "units = 0") +
		appHCL("web", `name = "web-k8s"`, "expose {}", `
		  config               = { juju-external-hostname = "shop.example.com" }
		  resources            = { image = "registry.example.com/shop/web:1" }
		  registry_credentials = { "registry.example.com/shop" = { username = "robot", password = "first" } }`) + `
		output "whole" { value = juju_application.web }`
	tf.WriteFile("image.yaml", "registrypath: registry.example.com/filed:1\nusername: clerk\npassword: third\n")
	tf.Apply(plan)
	filed, err := tf.Sandbox.Resource(tf.Model, "filed", "image")
	tf.Must(err)
	harness.Equal(t, []string{filed.Image, filed.Username}, []string{"registry.example.com/filed:1", "clerk"})
	image := func() []string {
		uploaded, err := tf.Sandbox.Resource(tf.Model, "web", "image")
		tf.Must(err)
		return []string{uploaded.Image, uploaded.Username, uploaded.Password}
	}
	harness.Equal(t, image(), []string{"registry.example.com/shop/web:1", "robot", "first"})
	harness.Equal(t, []int{tf.Juju.Application(tf.Model, "db").Scale, tf.Juju.Application(tf.Model, "pinned").Scale}, []int{3, 0})
	tf.Juju.ExpectExposed(tf.Model, "web")
	tf.ExpectAttr(dbAddress, "model_type", "caas")

	// Unpinned resources follow the charm, and pins stay. A new image does not move the charm.
	plan = edited(t, plan, "14/stable", "14/edge", "units = 3", "units = 2", "web:1", "web:2", `name = "daemon-k8s"`+"\n  }", `name = "daemon-k8s"`+"\n  }\nunits = 5")
	applyInPlace(tf, plan, dbAddress, "juju_application.pinned", webAddress)
	harness.Equal(t, []int{resourceRevision(tf, "db", "image"), resourceRevision(tf, "pinned", "image")}, []int{2, 1})
	harness.Equal(t, image(), []string{"registry.example.com/shop/web:2", "robot", "first"})
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").Scale, 2)

	plan = edited(t, plan, "14/edge", "16/stable", `"first"`, `"second"`, "resources = { image = 1 }", "")
	tf.Apply(plan)
	tf.ExpectAttr(dbAddress, "charm.0.revision", "3")
	harness.Equal(t, image(), []string{"registry.example.com/shop/web:2", "robot", "second"})
	harness.Equal(t, resourceRevision(tf, "pinned", "image"), 3)

	tf.Apply(edited(t, plan, `channel = "16/stable"`, `channel = "16/stable"`+"\n"+`base = "ubuntu@24.04"`))
	harness.Equal(t, tf.Juju.Application(tf.Model, "db").CharmRev, 4)
	tf.Destroy()
}

func TestApplication_grantsASecretBeforeItsConfigNamesIt(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults)
	secret := func(name string) string {
		return fmt.Sprintf("resource \"juju_secret\" %q {\nmodel_uuid = juju_model.this.uuid\nvalue = { token = \"t\" }\n}\n", name)
	}
	plan := harness.MachineModel + secret("old") + secret("new") +
		appHCL("web", webCharm, "granted_secrets = [juju_secret.old.secret_id]", "config = { token = juju_secret.old.secret_uri }")
	for _, plan := range []string{plan, edited(t, plan, "juju_secret.old.", "juju_secret.new.")} {
		tf.Front.ClearRules()
		grant, early := tf.Front.Inject(faultproxy.Rule{Call: "Secrets.GrantSecret"}), false
		tf.Front.Inject(faultproxy.Rule{Call: "Application.*", Params: "secret:", Before: func() { early = grant.Hits() == 0 }})
		tf.Apply(plan)
		harness.Equal(t, grant.Hits(), 1)
		if early {
			t.Error("the application's config named the secret before the secret was granted")
		}
	}
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["token"], tf.Attr("juju_secret.new", "secret_uri"))
	harness.Equal(t, tf.Front.Counts().Calls["Secrets.RevokeSecret"], 1)
}
