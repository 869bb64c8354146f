package acctest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

// createStep is one step of a Create, with a resource of its own that reaches it.
type createStep struct {
	hcl  string
	rule faultproxy.Rule
}

// faultScene is what the resources of createSteps build on.
func faultScene(tf *harness.Test) string {
	return harness.MachineModel + appHCL("base-db", dbCharm, "units = 0") + appHCL("base-web", webCharm, "units = 0") +
		ifCan(tf, transport.Secrets, `
	resource "juju_secret" "token" {
	  model_uuid = juju_model.this.uuid
	  value      = { token = "t" }
	}`) + elsewhere(harness.MachineModel+appHCL("far", dbCharm, "units = 0")+offerHCL("far", "far", `endpoint = "metrics"`)) + appHCL("base-logger", loggerCharm)
}

// createSteps lists the calls on which the Create of a model, an application, an integration or an offer can fail.
func createSteps(tf *harness.Test) []createStep {
	application := func(name string, rule faultproxy.Rule, settings ...string) createStep {
		if rule.Request == "" {
			rule.Params = name
		}
		return createStep{appHCL(name, dbCharm, append(settings, timeoutsHere, "units = 0")...), rule}
	}
	model := func(name, setting string, rule faultproxy.Rule) createStep {
		return createStep{fmt.Sprintf("resource \"juju_model\" %q {\nname = \"${local.model}-%s\"\n%s\n%s\n}\n", name, name, setting, timeoutsHere), rule}
	}
	const granted = "granted_secrets = [juju_secret.token.secret_uri]"
	steps := []createStep{
		application("at-deploy", faultproxy.Rule{Call: deployCall(tf)}),
		application("at-upload", faultproxy.Rule{Request: "/applications/at-upload/"}, `resources = { schema = "schema.sql" }`),
		application("at-expose", faultproxy.Rule{Call: "Application.Expose"}, "expose {}"),
		model("at-constraints", `constraints = "cores=3"`, faultproxy.Rule{Call: "ModelConfig.SetModelConstraints"}),
		model("at-annotations", `annotations = { marker = "x" }`, faultproxy.Rule{Call: "Annotations.Set", Params: "marker"}),
		{integrationHCL("at-relate", sideHCL("base-web"), sideHCL("base-db"), timeoutsHere),
			faultproxy.Rule{Call: "Application.AddRelation", Params: "base-web"}},
		{integrationHCL("at-consume", sideHCL("base-logger")+`; endpoint = "metrics"`, "offer_url = juju_offer.far.url", timeoutsHere),
			faultproxy.Rule{Call: "Application.Consume"}},
		{offerHCL("at-offer", "base-db", `endpoint = "db"`, timeoutsHere), faultproxy.Rule{Call: "ApplicationOffers.Offer"}},
	}
	if tf.Can(transport.DeployFromRepository) { // otherwise the result comes from a status, which all the steps share
		steps = append(steps, application("at-result", faultproxy.Rule{Call: "Application.UnitsInfo"}))
	}
	if !tf.Can(transport.Secrets) {
		return steps
	}
	return append(steps,
		application("at-grant", faultproxy.Rule{Call: "Secrets.GrantSecret"}, granted),
		application("at-config", faultproxy.Rule{Call: "Application.SetConfigs"}, granted, "config = { password = juju_secret.token.secret_uri }"))
}

// Each fault meets every step at once. Where the controller did the step, only its answer is missing.
func TestCreate_allOrNothing(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]faultproxy.Fault{
		"refusal": faultproxy.Refuse("not valid", "the controller says no"), "timeout": faultproxy.Hang(), "timeout after the step": faultproxy.WithholdReply(), "interrupt": faultproxy.WithholdReply(),
	} {
		t.Run(name, func(t *testing.T) {
			tf := harness.New(t, harness.Machines, harness.Faults)
			tf.WriteFile("schema.sql", "select 1")
			expectModelCreateSurvives(t, tf, fault, name)
			tf.ApplyOnly(faultScene(tf))
			plan, injections := faultScene(tf), []*faultproxy.Injection{}
			for _, step := range createSteps(tf) {
				step.rule.Fault, step.rule.Times = fault, faultproxy.Always
				plan += step.hcl
				injections = append(injections, tf.Front.Inject(step.rule))
			}
			// The deployments take turns, and so do the models, so the last needs longer to reach its step.
			result := applyIntoFaults(tf, name, plan, "40s", injections...)
			expectNothingOrphaned(t, tf, result)
			if name == "refusal" {
				result.ExpectError(`Cannot create application "at-expose"`, "the controller says no", "removed again")
				harness.Equal(t, tf.Juju.Applications(tf.Model), []string{"base-db", "base-logger", "base-web"})
			} else {
				result.ExpectWarning(`Could not finish application "at-expose"`, "not tainted", "not been applied yet: expose")
			}
			tf.Apply(plan)
			tf.Juju.ExpectExposed(tf.Model, "at-expose")
			if tf.Can(transport.Secrets) {
				harness.Equal(t, tf.Juju.Config(tf.Model, "at-config")["password"], tf.Attr("juju_secret.token", "secret_uri"))
			}
			tf.Juju.ExpectRelated(tf.Model, "base-logger", "far")
			tf.Juju.ExpectRelated(tf.Model, "base-web", "base-db")
		})
	}
}

// Models are made one at a time, so a fault at that step would hold up the others of createSteps.
func expectModelCreateSurvives(t *testing.T, tf *harness.Test, fault faultproxy.Fault, ending string) {
	t.Helper()
	injection := tf.Front.Inject(faultproxy.Rule{Call: "ModelManager.CreateModel", Fault: fault})
	result := applyIntoFaults(tf, ending, edited(t, harness.MachineModel, "cloud {", timeoutsHere+"\ncloud {"), expiring, injection)
	// Only a refusal proves that there is no model.
	if tf.Has(modelAddress) == (ending == "refusal") || tf.Juju.HasModel(tf.Model) && !tf.Has(modelAddress) {
		t.Errorf("the state and the controller disagree on the model: %s", result)
	}
}

func expectNothingOrphaned(t *testing.T, tf *harness.Test, result *harness.Result) {
	t.Helper()
	exists := map[string]bool{
		"juju_integration.at-relate": tf.Juju.Related(tf.Model, "base-web", "base-db"),
		"juju_offer.at-offer":        tf.Juju.Offers(tf.Model)["base-db"] != nil,
	}
	for _, name := range harness.NotEmpty(t, tf.Juju.Applications(tf.Model)) {
		exists["juju_application."+name] = true
	}
	for _, name := range []string{"at-constraints", "at-annotations"} {
		exists["juju_model."+name] = tf.Juju.HasModel(tf.Name(name))
	}
	for address, onController := range exists {
		if onController && !tf.Has(address) {
			t.Errorf("%s exists but is not in the state: %s", address, result)
		}
	}
	harness.NotContains(t, strings.Join(tf.Tainted(), " "), "juju_application.")
}

func TestCreate_accessResourcesUnderFaults(t *testing.T) {
	s := newAccessScene(t)
	s.Setenv("TF_LOG", "TRACE")
	s.inject(faultproxy.Refuse("", "will not take "+scenePassword), "UserManager.AddUser")
	s.inject(faultproxy.Refuse("", "will not take "+sceneAPIKey), "Cloud.AddCredentials")
	s.inject(faultproxy.Refuse("", "will not take it"), "ModelManager.ModifyModelAccess", "ApplicationOffers.ModifyOfferAccess", "KeyManager.AddKeys", "Cloud.AddCloud", "Cloud.AddCloud")
	s.Config(s.plan(""))
	refused := s.Run("apply", "-auto-approve").ExpectHidden(sceneSecrets...)
	for _, kind := range []string{"user", `access "write"`, "access to offer", "SSH key", "credential", "cloud", "Kubernetes cloud"} {
		refused.ExpectError("Cannot create "+kind, "will not take")
	}
	s.expect(false)
	harness.Equal(t, s.State().Managed(), nil)
	s.Setenv("TF_LOG", "WARN")

	hung := s.meet(faultproxy.Hang())
	running := s.StartApply(s.plan(""))
	for _, injection := range hung {
		running.Await(injection.Reached())
	}
	harness.Equal(t, running.Interrupt().Wait().ExitCode, 1)

	// Each call takes effect, and is never answered. What exists must be in the state.
	withheld := s.meet(faultproxy.WithholdReply())
	s.Config(s.plan(expiringHCL("create")))
	s.Run("apply", "-auto-approve")
	s.expectMet(withheld)
	harness.Equal(t, len(s.State().Managed()), 7)

	s.Front.ClearRules()
	if !s.Can(transport.ReuseUserNames) && slices.Contains(s.Tainted(), "juju_user.this") {
		s.Run("untaint", "juju_user.this").ExpectSuccess()
	}
	s.Apply(s.plan(""))
	s.expect(true)
	s.Destroy()
	s.expect(false)
}
