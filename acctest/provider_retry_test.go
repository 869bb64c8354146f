package acctest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/charmhub"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const retryConsumerModel = `
resource "juju_model" "consumer" {
  name = "${local.model}-consumer"
  cloud { name = local.machine_cloud }
}
`

func TestRetry_lostRepliesDoubleNothing(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Contention, harness.Faults)
	plan := func(units int) string {
		return connectedStack + retryConsumerModel + fmt.Sprintf(`
			resource "juju_application" "far" {
			  model_uuid = juju_model.consumer.uuid
			  name       = "far"
			  units      = %[1]d
			  config     = { port = %[1]d }
			  charm { name = "web" }
			  expose {}
			}
			resource "juju_integration" "far" {
			  model_uuid = juju_model.consumer.uuid
			  application { name = juju_application.far.name }
			  application { offer_url = juju_offer.db.url }
			}`, units)
	}
	consumer := tf.Name("consumer")
	expectFar := func(units int) {
		t.Helper()
		tf.Juju.AwaitUnits(consumer, "far", units)
		tf.Juju.Eventually("each machine has a unit", func() bool { return len(tf.Juju.Status(consumer).Machines) == units })
		harness.Equal(t, tf.Juju.Config(consumer, "far")["port"], fmt.Sprint(units))
	}

	expectAllMet := faultEach(t, tf, faultproxy.LoseReply(), "ModelManager.CreateModel", "Application.Deploy*", "Application.Expose",
		"Application.AddRelation", "ApplicationOffers.Offer", "Application.Consume")
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*", Params: `"far"`, Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: "Application.AddRelation", Params: `"far`, Fault: faultproxy.LoseReply()})
	tf.Apply(plan(1)).ExpectNoWarnings()
	expectAllMet()
	expectConnectedStack(t, tf)
	expectFar(1)
	harness.Equal(t, slices.Collect(maps.Keys(tf.Juju.Status(consumer).RemoteApplications)), []string{"db"})
	tf.Juju.ExpectRelated(consumer, "far", "db")

	// The provider cannot tell a request that never ran from one whose reply was lost.
	expectDropped := faultEach(t, tf, faultproxy.Drop(), "Application.AddUnits")
	expectAllMet = faultEach(t, tf, faultproxy.LoseReply(), "Application.AddUnits", "Application.SetConfig*")
	tf.Apply(plan(3))
	expectDropped()
	expectAllMet()
	expectFar(3)
	harness.Equal(t, tf.Front.Counts().Calls["Application.DestroyUnit"], 0)

	expectAllMet = faultEach(t, tf, faultproxy.LoseReply(), "Application.DestroyUnit")
	tf.ApplyOnly(plan(2))
	expectAllMet()
	expectFar(2)

	expectAllMet = faultEach(t, tf, faultproxy.LoseReply(), "Application.DestroyRelation", "Application.DestroyConsumedApplications",
		"ApplicationOffers.DestroyOffers", "Application.DestroyApplication", "ModelManager.DestroyModels")
	tf.Destroy()
	expectAllMet()
}

// Each copy of a write may still be running in the controller, so the provider sends no more than it must.
func TestRetry_aRemovalThatHasBegunIsNotSentAgain(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	tf.ApplyOnly(inModelHCL("juju_application", "web", `charm { name = "web" }`, "units = 0"))
	lost := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Times: faultproxy.Always, Fault: faultproxy.LoseReply()})
	tf.Destroy()
	harness.Equal(t, lost.Hits(), 1)
}

func TestRetry_transientErrors(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	db, web := breakableCharm(tf, "db"), breakableCharm(tf, "web")
	// The faults begin with the deployments, so that no plan check uses them up.
	for charm, kind := range map[string]charmhub.Fault{db: charmhub.HTMLPage, web: charmhub.ServerError} {
		tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*", Params: charm, Before: func() {
			if err := tf.Sandbox.FailCharmhub(charm, 3, kind); err != nil {
				t.Error(err)
			}
		}})
	}
	checks := []func(){
		faultEach(t, tf, faultproxy.Refuse("upgrade in progress", "upgrade in progress"), "Admin.Login", "ModelManager.CreateModel"),
		faultEach(t, tf, faultproxy.Refuse("", "migration in progress, model is importing"), "Application.AddRelation"),
		faultEach(t, tf, faultproxy.Refuse("excessive contention", "state changing too quickly; try again soon"), "Application.AddRelation", "ApplicationOffers.Offer"),
		faultEach(t, tf, faultproxy.Refuse("already exists", `charm "ch:amd64/db-1" already exists`), "Application.Deploy*"),
	}
	plan := strings.NewReplacer(
		`charm { name = "db" }`, fmt.Sprintf("name = \"db\"\ncharm { name = %q }", db),
		`charm { name = "web" }`, fmt.Sprintf("name = \"web\"\ncharm { name = %q }", web),
	).Replace(connectedStack)
	tf.Apply(plan).ExpectNoWarnings()
	for _, expectAllMet := range checks {
		expectAllMet()
	}
	if sent := tf.Front.Counts().Calls["Application.DeployFromRepository"]; sent < 8 {
		t.Errorf("%d deployments were sent, too few to have met three Charmhub errors each", sent)
	}
	expectConnectedStack(t, tf)
}

func TestRetry_theResourcesTimeoutIsTheOnlyLimit(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	tf.Juju.AddModel(tf.Model)
	charm := breakableCharm(tf, "web")
	tf.Must(tf.Sandbox.FailCharmhub(charm, 1e6, charmhub.ServerError))
	tf.Unsetenv(harness.CheckTimeoutVariable)
	plan := func(timeout string) string {
		return fmt.Sprintf(`
			resource "juju_application" "web" {
			  model = local.model
			  name  = "web"
			  charm { name = %q }
			  timeouts { create = %q }
			}`, charm, timeout)
	}
	tf.ApplyFails(plan(expiring), append([]string{`application "web"`, "timed out after", "last cause:", "server error", "/v2/charms/"}, tf.Front.Addresses()...)...)
	harness.Equal(t, tf.State().Managed(), nil)

	// A minute is the limit that retry loops most often hide.
	const outage = 65 * time.Second
	deploying := tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*"})
	apply := tf.StartApply(plan("15m")).Await(deploying.Reached())
	time.Sleep(outage)
	harness.Equal(t, tf.Juju.Applications(tf.Model), nil)
	tf.Must(tf.Sandbox.FailCharmhub(charm, 0, ""))
	apply.Wait().ExpectSuccess().ExpectNoWarnings()
	harness.Equal(t, len(tf.Juju.Units(tf.Model, "web")), 1)
	tf.ExpectEmptyPlan()
}

func TestRetry_anOutageOutlastsATimeout(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	plan := strings.Replace(connectedStack, `application { name = juju_application.db.name }`,
		`application { name = juju_application.db.name }`+"\n"+expiringHCL("create"), 1)
	causes := append([]string{"integration", "timed out after", "last cause: lost the connection", "refused"}, tf.Front.Addresses()...)
	outageAt(tf, "Application.AddRelation", faultproxy.Refusing)
	tf.ApplyFails(plan, causes...)
	// The request may have run, so the integration is kept in the state.
	harness.Equal(t, tf.Tainted(), []string{"juju_integration.web_db"})

	tf.Front.SetMode(faultproxy.Up)
	tf.Apply(connectedStack)
	expectConnectedStack(t, tf)
}

func TestRetry_interrupt(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl)
	// Left alone, each of these waits would outlast the harness's time limit.
	var made atomic.Int64
	bothMade := make(chan struct{})
	tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*", Times: 2, Fault: faultproxy.WithholdReply(), After: func() {
		if made.Add(1) == 2 {
			close(bothMade)
		}
	}})
	tf.StartApply(connectedStack).Await(bothMade).Interrupt().Wait()
	harness.Equal(t, tf.State().Managed(), []string{"juju_application.db", "juju_application.web", "juju_model.this"})
	harness.Equal(t, tf.Tainted(), nil)

	down := outageAt(tf, "Application.AddRelation", faultproxy.Silent)
	tf.StartApply(connectedStack).Await(down).Interrupt().Wait().ExpectError("integration", "interrupted after")
	tf.Front.SetMode(faultproxy.Up)
	tf.Apply(connectedStack)
	expectConnectedStack(t, tf)

	tf.Must(tf.Sandbox.Settle(tf.Model))
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	removing := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyRelation"}).Done()
	tf.Start("destroy", "-auto-approve").Await(removing).InterruptTerraform().Wait().ExpectError("integration", "interrupted after")
	tf.ExpectInState("juju_integration.web_db")
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
	tf.Destroy()
}

func TestRetry_parallelCreatesDoNotRace(t *testing.T) {
	tf := harness.New(t, harness.Contention, harness.Faults, harness.Kubernetes, harness.SandboxControl)
	var creating, overlaps atomic.Int64
	tf.Front.Inject(faultproxy.Rule{
		Call: "ModelManager.CreateModel", Times: faultproxy.Always, Delay: 200 * time.Millisecond,
		Before: func() { overlaps.Add(creating.Add(1) - 1) },
		After:  func() { creating.Add(-1) },
	})
	// Create must not wait for units: these agents do nothing.
	consumer := tf.Name("1")
	tf.Must(tf.Sandbox.PauseAgents(consumer))
	tf.ApplyOnly(`
		resource "juju_model" "k8s" {
		  count = 3
		  name  = "${local.model}-${count.index}"
		  cloud { name = local.kubernetes_cloud }
		}
		resource "juju_application" "db" {
		  model_uuid = juju_model.k8s[0].uuid
		  name       = "db"
		  charm { name = "db-k8s" }
		}
		resource "juju_offer" "db" {
		  model_uuid       = juju_model.k8s[0].uuid
		  application_name = juju_application.db.name
		  endpoints        = ["db"]
		}
		resource "juju_application" "web" {
		  count      = 5
		  model_uuid = juju_model.k8s[1].uuid
		  name       = "web${count.index}"
		  charm { name = "web-k8s" }
		}
		resource "juju_integration" "web" {
		  count      = 5
		  model_uuid = juju_model.k8s[1].uuid
		  application { name = juju_application.web[count.index].name }
		  application { offer_url = juju_offer.db.url }
		}`).ExpectNoWarnings()
	harness.Equal(t, overlaps.Load(), 0)
	harness.Equal(t, tf.Front.Counts().Calls["Application.Consume"], 1)

	tf.Must(tf.Sandbox.ResumeAgents(consumer))
	tf.Juju.Eventually("the offer has five connections", func() bool { return len(tf.Juju.Offers(tf.Name("0"))["db"].Connections) == 5 })
	for i := range 5 {
		tf.Juju.ExpectRelated(consumer, fmt.Sprint("web", i), "db")
	}
	tf.ExpectEmptyPlan()
	tf.Destroy()
}

func TestRetry_lostRepliesOfAccessResources(t *testing.T) {
	s := newAccessScene(t)
	s.Setenv("TF_LOG", "TRACE")
	lost := append(s.meet(faultproxy.LoseReply()), s.inject(faultproxy.LoseReply(), "Cloud.AddCredentials -k8s")...)
	// One at a time, so that each cut connection loses the reply that it was meant to.
	s.ApplyOnly(s.plan(""), "-parallelism=1").ExpectHidden(sceneSecrets...)
	s.expectMet(lost)
	s.expect(true)
	s.ExpectEmptyPlan().ExpectHidden(sceneSecrets...)

	other := s.Fork()
	refused := other.ApplyFails(s.plan(""), "already exists", `"user:`+s.Name("new")+`"`)
	for _, id := range []string{"sshkey:" + s.uuid + ":" + s.md5, "deployer:" + s.Name("home") + ":false:true", s.Name("maas"), s.Name("k8s") + ":" + s.Name("k8s")} {
		refused.ExpectError("already exists", `"`+id+`"`)
	}
	s.expect(true)

	lost = s.inject(faultproxy.LoseReply(), "UserManager.RemoveUser", "ModelManager.ModifyModelAccess", "ApplicationOffers.ModifyOfferAccess",
		"KeyManager.DeleteKeys", "Cloud.RevokeCredentialsCheckModels", "Cloud.RemoveClouds -maas", "Cloud.RemoveClouds -k8s")
	s.Destroy("-parallelism=1").ExpectHidden(sceneSecrets...)
	s.expectMet(lost)
	s.expect(false)
}

// A controller that stalls can run a request long after its reply was lost.
func TestRetry_aLateRequestDoublesNothing(t *testing.T) {
	t.Parallel()
	web := func(units string) string {
		return inModelHCL("juju_application", "web", `charm { name = "web" }`, "units = "+units)
	}
	for name, c := range map[string]struct {
		call, before, plan string
		count              func(*harness.Test) int
		needs              []harness.Need
	}{
		"unit": {"Application.AddUnits", web("0"), web("1"), func(tf *harness.Test) int { return len(tf.Juju.Units(tf.Model, "web")) },
			[]harness.Need{harness.Machines}},
		"container": {"MachineManager.AddMachines", "", machineHCL("this", `placement = "lxd"`), func(tf *harness.Test) int {
			return len(tf.Juju.Status(tf.Model).Machines)
		}, []harness.Need{harness.Machines, harness.NestedContainers}},
		"secret": {"Secrets.CreateSecrets", "", inModelHCL("juju_secret", "this", `value = { token = "t" }`), countSecrets,
			[]harness.Need{needsSecrets}},
		"named secret": {"Secrets.CreateSecrets", "", inModelHCL("juju_secret", "this", `name = "api"`, `value = { token = "t" }`), countSecrets,
			[]harness.Need{needsSecrets}},
	} {
		t.Run(name, func(t *testing.T) {
			tf := harness.New(t, append(c.needs, harness.Faults)...)
			tf.Juju.AddModel(tf.Model)
			if c.before != "" {
				tf.ApplyOnly(c.before)
			}
			late := runLate(t, tf, c.call)
			tf.Apply(c.plan).ExpectNoWarnings()
			harness.Equal(t, late.Hits(), 1)
			harness.Equal(t, c.count(tf), 1)
		})
	}
}
