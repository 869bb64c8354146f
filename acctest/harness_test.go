package acctest

import (
	"slices"
	"testing"

	"github.com/juju/juju/api/client/cloud"
	jujucloud "github.com/juju/juju/cloud"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// These show that the rig which the other tests rely on sees what is there.

func TestHarness_machineCharms(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	juju, model := tf.Juju, tf.Model
	juju.AddModel(model)
	for _, charm := range []string{"db", "web", "logger"} {
		juju.Deploy(model, charm, charm)
	}
	juju.Relate(model, "web", "db")
	juju.Relate(model, "web", "logger:host")
	juju.ExpectRelated(model, "db:db", "web")
	juju.ExpectNotRelated(model, "db", "logger")

	juju.SetConfig(model, "db", map[string]string{"port": "12345678", "ratio": "0.25"})
	config := juju.Config(model, "db")
	harness.Equal(t, []string{config["port"], config["ratio"], config["name"], config["trust"]}, []string{"12345678", "0.25", "main", "false"})
	juju.SetConstraints(model, "web", "mem=1G")
	harness.Equal(t, juju.Constraints(model, "web").String(), "mem=1024M")
	juju.Scale(model, "web", 2)
	juju.Scale(model, "web", 1)
	harness.Equal(t, juju.Units(model, "web"), []string{"web/0"})

	juju.RemoveRelation(model, "web", "db")
	juju.RemoveApplication(model, "db")
	harness.Equal(t, juju.Applications(model), []string{"logger", "web"})

	user := juju.AddUser(tf.Name("reader"))
	juju.Grant(model, user, "read")
	tf.LoginAs(user)
	reader := admin.New(tf.Account)
	defer reader.Close()
	_, err := reader.Status(juju.UUID(model))
	tf.Must(err)
	juju.DestroyModel(model)
}

func TestHarness_kubernetesCharms(t *testing.T) {
	tf := harness.New(t, harness.Kubernetes)
	tf.Juju.AddKubernetesModel(tf.Model)
	charms := []string{"daemon-k8s", "db-k8s", "web-k8s"}
	for _, charm := range charms {
		tf.Juju.Deploy(tf.Model, charm, charm)
	}
	tf.Juju.Relate(tf.Model, "web-k8s", "db-k8s")
	tf.Juju.Scale(tf.Model, "db-k8s", 2)
	harness.Equal(t, tf.Juju.Applications(tf.Model), charms)
}

func TestHarness_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := harness.MachineModel + `
		resource "juju_application" "db" {
		  model_uuid = juju_model.this.uuid
		  name       = "db"
		  config     = { port = 1 }
		  charm { name = "db" }
		}
		resource "juju_offer" "db" {
		  model_uuid       = juju_model.this.uuid
		  application_name = juju_application.db.name
		  endpoints        = ["db"]
		}`
	tf.Apply(plan)
	tf.ExpectAttr("juju_application.db", "charm.0.revision", "1")
	harness.Equal(t, tf.Juju.Offers(tf.Model)["db"].OfferURL, tf.Attr("juju_offer.db", "url"))
	harness.Equal(t, tf.Front.Counts().Calls[deployCall(tf)], 1)
	present, _, err := tf.Juju.Admin.Survey(tf.State())
	tf.Must(err)
	harness.Equal(t, present, []string{"juju_application.db", "juju_model.this", "juju_offer.db"})

	tf.Juju.SetConfig(tf.Model, "db", map[string]string{"port": "2"})
	tf.Plan(plan).Expect("juju_application.db", harness.Update)
	tf.Front.Inject(faultproxy.Rule{Call: "Application.SetConfig*", Fault: faultproxy.Refuse("not valid", "the proxy says no")})
	tf.ApplyFails(plan, "the proxy says no")
	tf.Destroy()
}

func TestHarness_secondController(t *testing.T) {
	tf := harness.New(t, harness.SecondController)
	tf.Second.Juju.AddModel(tf.Model)
	tf.Juju.ExpectNoModel(tf.Model)
	tf.Second.Juju.ExpectModel(tf.Model)
}

func TestHarness_clientStore(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.UseClientStore()
	tf.ApplyOnly(harness.AnyModel)
	logins := tf.Front.Logins()
	if !slices.ContainsFunc(logins, func(l faultproxy.Login) bool { return l.Password == tf.Account.Password }) {
		t.Errorf("none of the %d logins had the password from the client store", len(logins))
	}
}

func TestHarness_sweepRemovesOnlyPrefixedNames(t *testing.T) {
	tf := harness.New(t, harness.Superuser)
	swept, kept := tf.Name("swept"), tf.Name("not-"+tf.Name("swept"))
	clouds := cloud.NewClient(tf.Juju.Controller())
	owner := names.NewUserTag(tf.Account.Username)
	host := names.NewCloudTag(kept)
	cloudType := "manual"
	if admin.IsJuju4(tf.Juju.Controller()) {
		cloudType = "unmanaged"
	}
	for _, name := range []string{kept, swept} {
		tf.Juju.AddModel(name)
		tf.Juju.AddUser(name)
		tf.Must(clouds.AddCloud(jujucloud.Cloud{
			Name: name, Type: cloudType, Endpoint: "127.0.0.1", AuthTypes: jujucloud.AuthTypes{jujucloud.EmptyAuthType},
		}, true))
		credential := names.NewCloudCredentialTag(kept + "/" + owner.Id() + "/" + name)
		tf.Must(clouds.AddCredential(credential.String(), jujucloud.NewEmptyCredential()))
	}

	removed, err := tf.Juju.Admin.Sweep(t.Context(), swept)
	tf.Must(err)
	harness.Equal(t, len(removed), 4)

	left := map[string][]string{}
	allClouds, err := clouds.Clouds()
	tf.Must(err)
	users, err := tf.Juju.Admin.Users()
	tf.Must(err)
	credentials, err := clouds.UserCredentials(owner, host)
	tf.Must(err)
	for _, credential := range credentials {
		left[credential.Name()] = append(left[credential.Name()], "credential")
	}
	for tag := range allClouds {
		left[tag.Id()] = append(left[tag.Id()], "cloud")
	}
	for _, user := range users {
		left[user.Username] = append(left[user.Username], "user")
	}
	harness.Equal(t, left[swept], nil)
	harness.Equal(t, left[kept], []string{"credential", "cloud", "user"})
	tf.Juju.ExpectNoModel(swept)
	tf.Juju.ExpectModel(kept)

	_, err = tf.Juju.Admin.Sweep(t.Context(), tf.Model)
	tf.Must(err)
}
