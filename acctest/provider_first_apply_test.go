package acctest

import (
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

func TestFirstApply_secretsAndValues(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.PlanWarnings)
	const missing = "coj8mulh8b41e8nv6p90"
	secret := func(label string) string {
		return "\nresource \"juju_secret\" \"" + label + "\" {\nmodel_uuid = juju_model.this.uuid\nvalue = { token = \"t\" }\n}\n"
	}
	plan := harness.MachineModel + secret("one") + secret("two") +
		appHCL("db", `name = "db"; channel = "14/stable"`, "config = { password = juju_secret.one.secret_id }",
			`storage_directives = { data = "1G" }`) +
		appHCL("web", webCharm, "units = 0", "granted_secrets = [juju_secret.one.secret_id]",
			"config = { token = juju_secret.one.secret_id }")
	tf.Apply(plan)

	// Juju takes an ID only with the deploy. It refuses one in an update, and drops one in a refresh.
	plan = edited(t, plan, "14/stable", "14/edge", `"1G"`, `"2G"`, "[juju_secret.one", "[juju_secret.two",
		"token = juju_secret.one", "token = juju_secret.two")
	tf.Apply(plan).ExpectWarning(`Option "token"`, "secret_uri").ExpectWarning(`Store "data"`, "keep their size")
	harness.Equal(t, tf.Juju.Config(tf.Model, "db")["password"], tf.Attr("juju_secret.one", "secret_uri"))
	harness.Equal(t, tf.Juju.Config(tf.Model, "web")["token"], tf.Attr("juju_secret.two", "secret_uri"))

	ungranted := appHCL("ungranted", webCharm, `granted_secrets = ["`+missing+`"]`, "expose {}")
	tf.PlanFails(plan+ungranted+appHCL("inf", dbCharm, `config = { ratio = "Inf" }`),
		"no secret "+missing).ExpectError(`"ratio"`, "finite")
	tf.PlanFails(edited(t, plan, "cloud {", "config = { name = \"other\" }\ncloud {"), `"name" cannot change`)

	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	deploys := tf.Front.Inject(faultproxy.Rule{Call: "Application.Deploy*"})
	tf.ApplyFails(plan+ungranted, `Cannot create application "ungranted"`, "no secret "+missing)
	harness.Equal(t, deploys.Hits(), 0)
}

func TestFirstApply_halfMadeDeployStaysInTheState(t *testing.T) {
	tf := harness.New(t, harness.Faults)
	tf.ApplyOnly(harness.MachineModel)
	for name, charm := range map[string]string{"web": "web", "taken": "db"} {
		tf.Front.Inject(faultproxy.Rule{
			Call: "Application.DeployFromRepository", Params: `"ApplicationName":"` + name + `"`,
			Before: func() { tf.Juju.Deploy(tf.Model, name, charm) }, Fault: faultproxy.Refuse("", "cannot add its units"),
		})
	}
	plan := harness.MachineModel + appHCL("web", webCharm, "expose {}")
	tf.ApplyFails(plan+appHCL("taken", webCharm), `Cannot create application "taken"`).
		ExpectWarning(`Could not finish application "web"`, "cannot add its units")
	tf.ExpectNotInState("juju_application.taken") // it has another charm, so it is somebody else's
	applyInPlace(tf, plan, webAddress)
	tf.Juju.ExpectExposed(tf.Model, "web")
}
