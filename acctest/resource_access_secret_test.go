package acctest

import (
	"testing"
	"time"

	"github.com/juju/juju/core/secrets"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const grantedSecretHCL = `
	resource "juju_secret" "this" {
	  model = local.model
	  name  = "api"
	  value = { token = "x" }
	}`

func secretAccessHCL(secret, applications string) string {
	return inModelHCL("juju_access_secret", "this", "secret_id = juju_secret.this."+secret, "applications = ["+applications+"]")
}

func TestAccessSecret_lifeCycle(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	for _, name := range []string{"one", "two", "foreign"} {
		tf.Juju.Deploy(tf.Model, name, "web")
	}
	base := grantedSecretHCL + `
		resource "juju_application" "web" {
		  model = local.model
		  name  = "web"
		  units = 0
		  charm { name = "web" }
		}`
	expectGrantees := func(names ...string) {
		t.Helper()
		harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Grantees, names)
	}

	tf.Apply(base + secretAccessHCL("secret_id", `juju_application.web.name, "one"`))
	expectGrantees("one", "web")
	tf.ExpectAttr("juju_access_secret.this", "id", tf.Attr("juju_secret.this", "id"))
	tf.Reimport("juju_access_secret.this", tf.Model+":api")

	// A grant that was revoked comes back, and one that somebody else made stays.
	uri := secretURIOf(tf, "juju_secret.this")
	_, err := secretsAPI(tf).RevokeSecret(uri, "", []string{"web"})
	tf.Must(err)
	_, err = secretsAPI(tf).GrantSecret(uri, "", []string{"foreign"})
	tf.Must(err)
	changed := base + secretAccessHCL("secret_uri", `juju_application.web.name, "two"`)
	tf.Apply(changed)
	expectGrantees("foreign", "two", "web")

	tf.Run("taint", "juju_application.web").ExpectSuccess()
	tf.Apply(changed)
	expectGrantees("foreign", "two", "web")

	// The grants pass to another resource, even if the old one lets go last.
	tf.Front.Inject(faultproxy.Rule{Call: "Secrets.RevokeSecret", Delay: time.Second})
	tf.ApplyOnly(edited(t, changed, `"juju_access_secret" "this"`, `"juju_access_secret" "moved"`))
	expectGrantees("foreign", "two", "web")

	tf.Juju.RemoveApplication(tf.Model, "two")
	tf.ApplyOnly(base, "-refresh=false")
	expectGrantees("foreign")
}

func TestAccessSecret_faults(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults)
	tf.Juju.AddModel(tf.Model)
	tf.Juju.Deploy(tf.Model, "one", "web")
	plan := grantedSecretHCL + secretAccessHCL("secret_id", `"one"`)

	tf.Front.Inject(faultproxy.Rule{Call: "Secrets.GrantSecret", Fault: faultproxy.Answer(`{"results":[{"error":{"message":"the backend is sealed"}}]}`)})
	tf.ApplyFails(plan, "Cannot create access to secret", "backend is sealed")
	tf.ExpectNotInState("juju_access_secret.this")

	// The grant that was made before the timeout stays in the state.
	tf.Front.Inject(faultproxy.Rule{Call: "Secrets.GrantSecret", Fault: faultproxy.LoseReply()})
	tf.ApplyFails(grantedSecretHCL+`
		resource "juju_access_secret" "this" {
		  model        = local.model
		  secret_id    = juju_secret.this.secret_id
		  applications = ["one", "missing"]
		  `+expiringHCL("create")+`
		}`, "timed out", `"missing"`)
	harness.Equal(t, tf.Attrs("juju_access_secret.this").List("applications"), []string{"one"})

	granted := silenceAfter(tf, faultproxy.Rule{Call: "Secrets.GrantSecret"})
	tf.StartApply(plan).Await(granted).Interrupt().Wait()
	harness.Equal(t, tf.Attrs("juju_access_secret.this").List("applications"), []string{"one"})

	tf.Must(secretsAPI(tf).RemoveSecret(secretURIOf(tf, "juju_secret.this"), "", nil))
	tf.Juju.Eventually("the secret has gone", func() bool {
		listed, err := secretsAPI(tf).ListSecrets(false, secrets.Filter{})
		return err == nil && len(listed) == 0
	})
	tf.Apply(plan)
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Grantees, []string{"one"})
}
