package acctest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
)

func modelDefaultsHCL(label, cloud string, settings ...string) string {
	return fmt.Sprintf("\nresource \"juju_model_defaults\" %q {\n  cloud = %s\n  %s\n}\n", label, cloud, strings.Join(settings, "\n  "))
}

// The cloud is the test's own, since every new model on a shared one would inherit these.
func TestModelDefaults_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	name := tf.Name("maas")
	const cloud = `
		resource "juju_cloud" "this" {
		  name       = "${local.model}-maas"
		  type       = "maas"
		  auth_types = ["oauth1"]
		  regions    = [{ name = "west" }, { name = "east" }]
		}`
	defaults := func(label string, settings ...string) string {
		return modelDefaultsHCL(label, "juju_cloud.this.name", settings...)
	}
	expect := func(region string, want map[string]string) {
		t.Helper()
		set, err := admin.ModelDefaults(tf.Juju.Controller(), name, region)
		tf.Must(err)
		got := map[string]string{}
		for key, value := range set {
			if key != "charmhub-url" { // the sandbox sets it on every cloud
				got[key] = fmt.Sprint(value)
			}
		}
		harness.Equal(t, got, want)
	}
	plan := cloud + defaults("all", `config = { development = true, update-status-hook-interval = "10m", ftp-proxy = "" }`) +
		defaults("more", `config = { logging-config = "<root>=DEBUG" }`) +
		defaults("west", `region = "west"`, `config = { development = false }`)
	tf.Apply(plan)
	expect("", map[string]string{
		"development": "true", "update-status-hook-interval": "10m", "ftp-proxy": "", "logging-config": "<root>=DEBUG",
	})
	expect("west", map[string]string{"development": "false"})
	tf.ExpectAttr("juju_model_defaults.west", "id", name+":west")
	tf.Plan(edited(t, plan, `"10m"`, `"600s"`)).ExpectEmpty()
	tf.PlanFails(edited(t, plan, `"10m"`, `"soon"`, `region = "west"`, `region = "north"`), "update-status-hook-interval").
		ExpectError(`region "` + name + `/north" does not exist`)

	// Somebody changes one key and sets another. Then a key leaves, a resource gets a new address, and a region changes.
	conn := tf.Juju.Controller()
	var reply params.ErrorResults
	tf.Must(conn.APICall("ModelManager", conn.BestFacadeVersion("ModelManager"), "", "SetModelDefaults", params.SetModelDefaults{
		Config: []params.ModelDefaultValues{{CloudTag: "cloud-" + name, Config: map[string]any{"development": false, "apt-mirror": "theirs"}}},
	}, &reply))
	tf.Must(reply.Combine())
	plan = edited(t, plan, `, ftp-proxy = ""`, "", `"more"`, `"moved"`, `region = "west"`, `region = "east"`)
	tf.Apply(plan)
	all := map[string]string{
		"development": "true", "update-status-hook-interval": "10m", "logging-config": "<root>=DEBUG", "apt-mirror": "theirs",
	}
	expect("", all)
	expect("west", nil)
	expect("east", map[string]string{"development": "false"})

	// An import stores every key, and neither a plan nor a destroy touches those that no apply has set.
	reimportAs(tf, map[string]string{"juju_model_defaults.moved": name, "juju_model_defaults.west": name + "/east"})
	tf.ExpectAttr("juju_model_defaults.moved", "config.apt-mirror", "theirs")
	tf.ApplyOnly(edited(t, plan, `config = { logging-config`, "region = \"west\"\nconfig = { logging-config")).
		ExpectWarning("Did not unset the imported keys", "apt-mirror")
	expect("", all)
	expect("west", map[string]string{"logging-config": "<root>=DEBUG"})
	tf.ApplyOnly(cloud).ExpectWarning("Did not unset the imported keys", "development")
	expect("", map[string]string{"logging-config": "<root>=DEBUG", "apt-mirror": "theirs"})
	expect("west", nil)

	// Juju 4 cannot remove a cloud that still has defaults.
	tf.Must(conn.APICall("ModelManager", conn.BestFacadeVersion("ModelManager"), "", "UnsetModelDefaults", params.UnsetModelDefaults{
		Keys: []params.ModelUnsetKeys{
			{CloudTag: "cloud-" + name, Keys: []string{"logging-config", "apt-mirror"}},
			{CloudTag: "cloud-" + name, CloudRegion: "east", Keys: []string{"development"}},
		},
	}, &reply))
	tf.Must(reply.Combine())
	tf.Destroy()
}
