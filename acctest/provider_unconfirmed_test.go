package acctest

import (
	"maps"
	"slices"
	"testing"

	cloudapi "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/spaces"
	"github.com/juju/juju/cloud"
	"github.com/juju/names/v5"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/control"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// privateCloudHCL adds a cloud to a sandbox, and returns the block that puts a model on it. On a cloud that
// other tests use, Juju may refuse a model for another's sake, and a withheld reply would hide that.
func privateCloudHCL(tf *harness.Test) string {
	name, clouds := tf.Name("cloud"), cloudapi.NewClient(tf.Juju.Controller())
	tf.Must(clouds.AddCloud(cloud.Cloud{Name: name, Type: "openstack", AuthTypes: cloud.AuthTypes{"userpass"}}, true))
	tag := names.NewCloudCredentialTag(name + "/" + tf.Account.Username + "/deployer")
	tf.Must(clouds.AddCredential(tag.String(), cloud.NewCredential("userpass", map[string]string{"username": "u", "password": "p"})))
	return `cloud { name = "` + name + `" }`
}

// The controller does the work, and the network is down from then until the apply has given up.
func TestUnconfirmed_theNextApplyFindsWhatWasMade(t *testing.T) {
	t.Parallel()
	for ending, limit := range map[string]string{"timeout": expiring, "interrupt": "5m"} {
		t.Run(ending, func(t *testing.T) {
			tf := harness.New(t, harness.Faults, harness.SandboxControl)
			tf.Juju.AddModel(tf.Model)
			tf.Must(spaces.NewAPI(tf.Juju.Conn(tf.Model)).CreateSpace("old", nil, true))
			timeouts := `timeouts { create = "` + limit + `" }`
			plan := secondModelHCL(timeouts+"\n"+privateCloudHCL(tf)) + inModelHCL("juju_secret", "new", `value = { token = "t" }`, timeouts) + machineHCL("new", timeouts) +
				spaceBlock("new", "new", timeouts) + subnetBlock("new", control.Subnets[1], `"old"`, timeouts)

			var done []<-chan struct{}
			for _, call := range []string{"ModelManager.CreateModel", "Secrets.CreateSecrets", "MachineManager.AddMachines", "Spaces.CreateSpaces", "Spaces.MoveSubnets"} {
				done = append(done, silenceAfter(tf, faultproxy.Rule{Call: call}))
			}
			running := tf.StartApply(plan)
			for _, event := range done {
				running.Await(event)
			}
			tf.Front.SetMode(faultproxy.Refusing)
			tf.Front.Cut()
			if ending == "interrupt" {
				running.Interrupt()
			}
			// Old releases of Terraform drop the errors of an interrupted apply.
			if result := running.Wait(); ending == "timeout" || tf.Workspace.Tool.AtLeast("1.3") {
				result.ExpectError("Cannot create model", "The next plan or apply finds out").
					ExpectError("Cannot create secret", "The next plan or apply finds out").
					ExpectError("Cannot create machine", "juju machines", "import or remove it")
			}
			harness.Equal(t, tf.Tainted(), []string{"juju_model.new", "juju_secret.new", "juju_space.new", "juju_subnet.new"})
			tf.Front.SetMode(faultproxy.Up)

			first, lookalike := tf.Juju.UUID(tf.Name("new")), addForeignSecret(tf, "")
			plan = edited(t, plan, timeouts, "")
			if ending == "timeout" {
				tf.Apply(plan)
			} else { // with no refresh, the guard and Delete have to find them
				tf.Juju.Deploy(first, "db", "db")
				tf.Run("plan", "-refresh=false").ExpectError("Refusing to replace model", "data/0")
				tf.Setenv("JUJU_ALLOW_DATA_LOSS", "true")
				tf.ApplyOnly(plan, "-refresh=false")
				tf.ExpectEmptyPlan()
			}
			tf.Juju.ExpectNoModel(first)
			harness.Equal(t, tf.Juju.ModelConfig(tf.Attr("juju_model.new", "uuid"))["extra-info"], "")
			secret := liveSecret{Revision: 1, Value: map[string]string{"token": "t"}}
			harness.Equal(t, liveSecrets(tf), map[string]liveSecret{lookalike: secret, tf.Attr("juju_secret.new", "secret_id"): secret})
			expectSpaces(t, tf, map[string][]string{"new": nil, "old": {control.Subnets[1]}})
			// Nothing proves whose the first machine is, so it is left alone.
			harness.Equal(t, slices.Sorted(maps.Keys(liveMachines(tf))), []string{"0", "1"})
		})
	}
}

// The requests never arrive, and somebody else then takes the names.
func TestUnconfirmed_anotherObjectOfTheSameNameIsNotAdopted(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	plan := secondModelHCL("") + inModelHCL("juju_secret", "new", `name = "api"`, `value = { token = "t" }`)
	applyIntoFaults(tf, "interrupt", plan, "",
		tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.CreateModel", Fault: faultproxy.Hang()}),
		tf.Front.Inject(faultproxy.Rule{Call: "Secrets.CreateSecrets", Fault: faultproxy.Hang()}))
	harness.Equal(t, tf.Tainted(), []string{"juju_model.new", "juju_secret.new"})
	model, secret := tf.Juju.AddModel(tf.Name("new")), addForeignSecret(tf, "api")

	state := tf.ReadFile("terraform.tfstate")
	for _, refresh := range []string{"-refresh=true", "-refresh=false"} {
		tf.WriteFile("terraform.tfstate", state)
		tf.Run("apply", "-auto-approve", refresh).ExpectError("Cannot create model", "already exists", model).ExpectError(`secret "api"`, "already exists")
		harness.Equal(t, tf.State().Managed(), nil)
		tf.Juju.ExpectModel(model)
		harness.Equal(t, liveSecrets(tf)[secret].Name, "api")
	}
}

func TestUnconfirmed_idempotencyTokensGiveWayToTheConfiguredText(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Faults)
	plan := edited(t, harness.AnyModel, "cloud {", "config = { extra-info = \"ours\" }\ncloud {") + `
		resource "juju_secret" "this" {
		  model_uuid = juju_model.this.uuid
		  info       = "ours"
		  value      = { token = "t" }
		}`
	tf.Front.Inject(faultproxy.Rule{Call: "Secrets.UpdateSecrets", Fault: faultproxy.Refuse("", "secrets are frozen")})
	tf.ApplyOnly(plan).ExpectWarning("Could not remove a temporary marker from secret", "Secrets are frozen")
	harness.Equal(t, tf.Juju.ModelConfig(tf.Model)["extra-info"], "ours")
	applyInPlace(tf, plan, "juju_secret.this")
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Info, "ours")
}

// The controller does the work, and then answers no look at it.
func TestUnconfirmed_accessResourcesStayInState(t *testing.T) {
	s := newAccessScene(t)
	plan := s.plan("") + storagePoolHCL("late", "tmpfs", "")
	var done []<-chan struct{}
	if s.Can(transport.Secrets) {
		plan += inModelHCL("juju_secret", "late", `name = "late"`, `value = { token = "t" }`)
		done = append(done, silenceAfter(s.Test, faultproxy.Rule{Call: "Secrets.CreateSecrets"}))
	}
	for _, rule := range []faultproxy.Rule{
		{Call: "UserManager.AddUser"}, {Call: "KeyManager.AddKeys"}, {Call: "Cloud.AddCredentials"}, {Call: "Cloud.AddCloud", Params: "-maas"},
		{Call: "Cloud.AddCloud", Params: "-k8s"}, {Call: "Storage.CreatePool"},
		{Call: "ModelManager.ModifyModelAccess"}, {Call: "ApplicationOffers.ModifyOfferAccess"},
	} {
		done = append(done, silenceAfter(s.Test, rule))
	}
	running := s.StartApply(plan)
	for _, event := range done {
		running.Await(event)
	}
	s.Front.Inject(faultproxy.Rule{Call: "*", Times: faultproxy.Always, Fault: faultproxy.Hang()})
	running.Interrupt().Wait()
	harness.Equal(t, len(s.Tainted()), len(done))

	s.Front.ClearRules()
	if !s.Can(transport.ReuseUserNames) {
		s.PlanFails(plan, "the name of a removed one", "terraform untaint")
		s.Run("untaint", "juju_user.this").ExpectSuccess()
	}
	s.Apply(plan)
	s.expect(true)
	if s.Can(transport.Secrets) {
		harness.Equal(t, len(liveSecrets(s.Test)), 1)
	}
	s.Destroy()
	s.expect(false)
}

// The controller does the work, and then answers nothing more until the apply has given up.
func TestUnconfirmed_integrationAndOfferStayInState(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	scene := harness.MachineModel + appHCL("db", dbCharm, "units = 0") + appHCL("web", webCharm, "units = 0")
	tf.ApplyOnly(scene)
	plan := scene + integrationHCL("db", sideHCL("web"), sideHCL("db"), timeoutsHere) + offerHCL("db", "db", `endpoint = "db"`, timeoutsHere)
	thenHang := func(call, look string) *faultproxy.Injection {
		return tf.Front.Inject(faultproxy.Rule{Call: call, Fault: faultproxy.WithholdReply(), Before: func() {
			tf.Front.Inject(faultproxy.Rule{Call: look, Times: faultproxy.Always, Fault: faultproxy.Hang()})
		}})
	}
	applyIntoFaults(tf, "timeout", plan, expiring,
		thenHang("Application.AddRelation", "Client.FullStatus"), thenHang("ApplicationOffers.Offer", "ApplicationOffers.ApplicationOffers")).ExpectError("timed out")
	harness.Equal(t, tf.Tainted(), []string{"juju_integration.db", "juju_offer.db"})
	tf.Apply(plan)
	tf.ExpectAttr("juju_integration.db", "id", tf.Juju.UUID(tf.Model)+":db:db:web:db")
}
