package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

const partialUpdateSecretHCL = `
	resource "juju_secret" "this" {
	  model_uuid = juju_model.this.uuid
	  value      = { token = "example" }
	}`

// expectPendingRevocation expects the next plan to update the resource, and its apply to leave the secret to those applications.
func expectPendingRevocation(t *testing.T, tf *harness.Test, configuration, address string, grantees ...string) {
	t.Helper()
	saved := tf.Plan(configuration).Expect(address, harness.Update)
	tf.Run("apply", saved.File).ExpectSuccess()
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Grantees, grantees)
	tf.ExpectEmptyPlan()
}

// A read looks only at the stored applications, so one that left the state early would keep its access for good.
func TestPartialUpdate_revocationOutlastsAnOutage(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults)
	const access = "juju_access_secret.this"
	both := harness.MachineModel + partialUpdateSecretHCL + appHCL("a", webCharm, "units = 0") + appHCL("b", webCharm, "units = 0") + `
		resource "juju_access_secret" "this" {
		  model_uuid   = juju_model.this.uuid
		  secret_id    = juju_secret.this.secret_id
		  applications = [juju_application.a.name, juju_application.b.name]
		}`
	tf.ApplyOnly(both)
	one := edited(t, both, ", juju_application.b.name", "")
	saved := tf.Plan(one).Expect(access, harness.Update)

	tf.Setenv("JUJU_CONNECTION_TIMEOUT", "1")
	tf.Front.SetMode(faultproxy.Refusing)
	tf.Run("apply", saved.File).ExpectError("Cannot update access to secret")
	tf.Front.SetMode(faultproxy.Up)
	tf.Unsetenv("JUJU_CONNECTION_TIMEOUT")
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Grantees, []string{"a", "b"})

	expectPendingRevocation(t, tf, one, access, "a")
}

// A read looks only at the stored secrets, so a grant that was made and not stored would never be revoked.
func TestPartialUpdate_grantBeforeARefusalIsRevokedOnRevert(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults)
	configuration := func(settings ...string) string {
		return harness.MachineModel + partialUpdateSecretHCL + appHCL("web", webCharm, append(settings, "units = 0")...)
	}
	tf.ApplyOnly(configuration())

	tf.Front.Inject(faultproxy.Rule{Call: "Application.SetConfigs", Fault: faultproxy.Refuse("not valid", "the controller says no")})
	tf.ApplyFails(configuration("granted_secrets = [juju_secret.this.secret_id]", "config = { token = juju_secret.this.secret_uri }"),
		"Cannot update application", "controller says no")
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this").Grantees, []string{"web"})

	expectPendingRevocation(t, tf, configuration(), "juju_application.web")
}
