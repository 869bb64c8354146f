package acctest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// guestPlan names its model bare, as a user who was given access to it would.
func guestPlan(charmSuffix, channel string, units int) string {
	return fmt.Sprintf(`
		resource "juju_application" "db" {
		  model       = local.model
		  name        = "db"
		  constraints = "mem=%[3]dG"
		  charm {
		    name    = "db%[1]s"
		    channel = %[2]q
		  }
		}
		resource "juju_application" "web" {
		  model  = local.model
		  name   = "web"
		  units  = %[3]d
		  config = { port = %[3]d }
		  charm { name = "web%[1]s" }
		}
		# Juju lets only one of two deployments add a charm at a time.
		resource "juju_application" "duplicate" {
		  model = local.model
		  name  = "duplicate"
		  charm { name = "web%[1]s" }
		}
		resource "juju_integration" "web_db" {
		  model = local.model
		  application { name = juju_application.web.name }
		  application { name = juju_application.db.name }
		}`, charmSuffix, channel, units)
}

// loginAsGuest makes the provider a new user with that access to Test.Model alone.
func loginAsGuest(tf *harness.Test, access string) {
	guest := tf.Juju.AddUser(tf.Name("guest"))
	tf.Juju.Grant(tf.Model, guest, access)
	tf.LoginAs(guest)
}

func liveAsGuest(t *testing.T, tf *harness.Test, charmSuffix string) {
	t.Helper()
	loginAsGuest(tf, "write")
	tf.Apply(guestPlan(charmSuffix, "stable", 1)).ExpectNoWarnings()
	tf.Juju.ExpectRelated(tf.Model, "web", "db")
	deployed := tf.Juju.Application(tf.Model, "db").CharmRev

	tf.Apply(guestPlan(charmSuffix, "edge", 2))
	tf.Juju.AwaitUnits(tf.Model, "web", 2)
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["port"], "2")
	harness.Equal(t, *tf.Juju.Constraints(tf.Model, "db").Mem, 2048)
	if refreshed := tf.Juju.Application(tf.Model, "db").CharmRev; refreshed <= deployed {
		t.Errorf("db went from revision %d to %d", deployed, refreshed)
	}
	tf.Reimport("juju_integration.web_db", tf.Model+":db:db:web:db")
	tf.Destroy()
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)

	own := tf.Juju.UUID(tf.Model)
	inAnotherModel := func(model string) bool { return model != own && model != faultproxy.Controller }
	if slices.ContainsFunc(harness.NotEmpty(t, slices.Collect(maps.Keys(tf.Front.Counts().Logins))), inAnotherModel) {
		t.Errorf("the provider tried another model than %s: %v", own, tf.Front.Counts().Logins)
	}
}

func TestLeastPrivilege_writerOnJuju29(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29, harness.Faults, harness.Superuser)
	tf.Juju.AddModel(tf.Model)
	tf.Front.Address(0).SetMode(faultproxy.Silent)
	expectAllMet := faultEach(t, tf, faultproxy.LoseReply(), "Charms.AddCharm", deployCall(tf), "Application.AddUnits", "Application.SetCharm")
	liveAsGuest(t, tf, "")
	expectAllMet()
	if !tf.Can(transport.DeployFromRepository) {
		harness.Equal(t, tf.Front.Counts().Calls["Application.DeployFromRepository"], 0)
	}
}

func TestLeastPrivilege_writerOnKubernetes(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.Superuser, harness.Kubernetes)
	tf.Juju.AddKubernetesModel(tf.Model)
	liveAsGuest(t, tf, "-k8s")
}

func TestLeastPrivilege_lostAccessIsNotLostObjects(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	tf.Juju.AddModel(tf.Model)
	plan := guestPlan("", "stable", 1)
	tf.ApplyOnly(plan)
	managed := tf.State().Managed()

	loginAsGuest(tf, "read")
	tf.ApplyFails(guestPlan("", "stable", 2), `application "web"`, "permission denied")
	tf.ExpectAttr("juju_application.web", "units", "1")

	tf.LoginAs(tf.Juju.AddUser(tf.Name("stranger")))
	tf.ApplyFails(plan, "log in to model", "permission denied")
	harness.Equal(t, tf.State().Managed(), managed)
}
