package acctest

import (
	"cmp"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

func TestFirstApply_platforms(t *testing.T) {
	tf := harness.New(t, harness.SandboxCloud)
	const onArm = "machines = [juju_machine.arm.machine_id]"
	configuration := func(channel, emptyBase, storedBase string) string {
		return harness.MachineModel + referringMachineHCL("arm", `constraints = "arch=arm64"`, `base = "ubuntu@24.04"`) +
			appHCL("bare", `name = "arm"; channel = "`+channel+`"`, onArm) + appHCL("based",
			`name = "arm"; base = "ubuntu@24.04"`, onArm) +
			appHCL("per-base", `name = "per-base"; base = "ubuntu@`+emptyBase+`"`, "units = 0") +
			appHCL("stored", `name = "per-base"; base = "ubuntu@`+storedBase+`"`, `storage_directives = { disk = "loop,1,2G" }`)
	}
	tf.Apply(configuration("stable", "22.04", "22.04"))
	harness.Equal(t, tf.Juju.Constraints(tf.Model, "bare").Arch, new("arm64"))

	tf.PlanFails(configuration("stable", "22.04", "24.04"), "Refusing", `application "stored"`, "disk/0")
	applyExactly(tf, configuration("edge", "24.04", "22.04"),
		harness.Actions{"juju_application.per-base": harness.Replace, "juju_application.bare": harness.Update})
	harness.Equal(t, tf.Juju.Application(tf.Model, "per-base").CharmRev, 2)
	harness.Equal(t, tf.Juju.Application(tf.Model, "bare").CharmRev, 2)
}

func TestFirstApply_secretsAndValues(t *testing.T) {
	tf := harness.New(t, harness.Machines, needsSecrets, harness.Faults, harness.PlanWarnings)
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
	plan = edited(t, plan, "14/stable", "14/edge", "[juju_secret.one", "[juju_secret.two",
		"token = juju_secret.one", "token = juju_secret.two")
	if tf.Can(transport.ChangeDirectives) {
		plan = edited(t, plan, `"1G"`, `"2G"`)
	}
	result := tf.Apply(plan).ExpectWarning(`Option "token"`, "secret_uri")
	if tf.Can(transport.ChangeDirectives) {
		result.ExpectWarning(`Storage "data"`, "keep their size")
	}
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

func TestFirstApply_tracksAndIntegrations(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.PlanWarnings)
	const bare, latest, shop = "juju_application.bare", "juju_application.latest", "juju_application.shop"
	revision := func(name string) int { return tf.Juju.Application(tf.Model, name).CharmRev }
	configuration := func(bareChannel, latestChannel, shopChannel, integration string) string {
		app := func(name, channel string) string {
			return appHCL(name, `name = "tracks"; channel = "`+channel+`"`, "units = 0")
		}
		return harness.MachineModel + appHCL("db", dbCharm, "units = 0") + app("bare", bareChannel) + app("latest",
			latestChannel) +
			appHCL("pinned", `name = "tracks"; revision = 1; channel = "`+latestChannel+`"`, "units = 0") +
			app("shop", shopChannel) + integration
	}
	referring := integrationHCL("db", sideHCL("shop"), sideHCL("db"))
	tf.Apply(configuration("stable", "latest/stable", "latest/stable", referring))
	harness.Equal(t, []int{revision("bare"), revision("latest")}, []int{2, 1})

	tf.PlanFails(configuration("stable", "latest/stable", "2/stable", referring), `break integration "db:db shop:db"`,
		"terraform taint").
		ExpectWarning(`from "sql" to "metrics"`)
	// Here Terraform visits the integration first.
	plain := integrationHCL("db", `name = "shop"`, `name = "db"`)
	tf.PlanFails(edited(t, configuration("stable", "latest/stable", "2/stable", plain), `name       = "shop"`,
		"name = \"shop\"\ndepends_on = [juju_integration.db]"), "Cannot plan application", `break integration "db:db shop:db"`)

	renamed := integrationHCL("db", sideHCL("shop"), sideHCL("db")+`; endpoint = "metrics"`)
	applyExactly(tf, configuration("latest/stable", "stable", "2/stable", renamed), harness.Actions{
		bare: harness.Update, latest: harness.Update, shop: harness.Update, "juju_integration.db": harness.Replace,
	})
	harness.Equal(t, []int{revision("bare"), revision("latest"), revision("shop")}, []int{1, 2, 2})
	tf.Juju.ExpectRelated(tf.Model, "shop", "db:metrics")
}

func TestFirstApply_halfMadeDeployStaysInTheState(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Faults)
	tf.ApplyOnly(harness.MachineModel)
	for name, charm := range map[string]string{"web": "web", "taken": "db"} {
		tf.Front.Inject(faultproxy.Rule{
			Call: deployCall(tf), Params: `"` + cmp.Or(ifCan(tf, transport.DeployFromRepository, "ApplicationName"), "application") + `":"` + name + `"`,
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
