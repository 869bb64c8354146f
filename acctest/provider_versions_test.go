package acctest

import (
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
	"terraform-provider-juju/juju/client/transport"
)

func packLocal(tf *harness.Test, file, metadata, options string, withManifest bool) {
	files := map[string]string{
		"metadata.yaml": "name: local\nsummary: s\ndescription: d\n" + metadata,
		"config.yaml":   "options: {" + options + "}\n",
	}
	if withManifest {
		files["manifest.yaml"] = "bases:\n- {name: ubuntu, channel: '22.04', architectures: [amd64]}\n"
	}
	writeCharmArchive(tf, file, files)
}

// localAppHCL is an application with no units, whose address stays when its name changes.
func localAppHCL(label, name, file string, settings ...string) string {
	hcl := appHCL(label, `path = "`+file+`"; base = "ubuntu@22.04"`, append(settings, "units = 0")...)
	return strings.Replace(hcl, `name       = "`+label+`"`, `name       = "`+name+`"`, 1)
}

func machineInOwnModelHCL(label, setting string) string {
	return strings.ReplaceAll(machineHCL(label, setting), "local.model", "juju_model.this.name")
}

// Juju 2.9 would drop the constraint without a word, and refuse the charm only after the old application has gone.
func TestJuju29_valuesOfLaterVersions(t *testing.T) {
	tf := harness.New(t, harness.Machines, juju29)
	packLocal(tf, "plain.charm", "", "", true)
	packLocal(tf, "secretive.charm", "", "token: {type: secret, description: d}", true)
	tf.ApplyOnly(harness.MachineModel + localAppHCL("one", "one", "plain.charm") + localAppHCL("two", "two", "plain.charm"))

	const image, refusal = `constraints = "image-id=golden"`, "does not support the constraint image-id"
	rest := localAppHCL("one", "one", "plain.charm", image) + machineInOwnModelHCL("new", image)
	renamed := localAppHCL("two", "three", "secretive.charm")
	if tf.Can(transport.ImageConstraint) {
		tf.Plan(modelWithHCL(t, image) + rest + renamed).ExpectAll(harness.Actions{
			modelAddress: harness.Update, "juju_application.one": harness.Update, "juju_application.two": harness.Replace,
			"juju_machine.new": harness.Create,
		})
		return
	}
	tf.PlanFails(modelWithHCL(t, image), refusal).At("constraints")
	tf.PlanFails(harness.MachineModel+rest+renamed, `application "one"`, refusal).ExpectError("machine", refusal).
		ExpectError(`application "three"`, "an option of type secret")

	tf.Setenv("JUJU_SKIP_PLAN_CHECKS", "true")
	tf.ApplyFails(harness.MachineModel+rest+localAppHCL("two", "two", "plain.charm"), `application "one"`, refusal).
		ExpectError("machine", refusal)
	harness.Equal(t, liveMachines(tf), nil)
}

// Juju 4 would refuse each of these only during the apply, some after the old object has gone.
func TestJuju4_valuesOfEarlierVersions(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Persona(faultproxy.Juju4()))
	const store = "storage:\n  spare: {type: filesystem, multiple: {range: 0-2}}\n"
	packLocal(tf, "plain.charm", "", "", true)
	packLocal(tf, "storing.charm", store, "", true)
	packLocal(tf, "old.charm", "series: [jammy]\n", "", false)
	own := faultproxy.Juju4().ServerVersion
	if tf.Juju.HasRealAgents() {
		version, _ := tf.Juju.Controller().ServerVersion()
		own = version.ToPatch().String()
	}
	if !tf.Can(transport.OlderModels) {
		tf.PlanFails(modelAt(t, "3.6.1"), "another version than the controller's").At("agent_version")
	}
	tf.ApplyOnly(modelAt(t, own) + localAppHCL("one", "one", "storing.charm") + localAppHCL("two", "two", "plain.charm"))

	plan := harness.MachineModel + localAppHCL("one", "one", "plain.charm") + localAppHCL("two", "three", "old.charm") +
		appHCL("web", webCharm, `placement = "kvm"`) + machineInOwnModelHCL("new", `placement = "kvm"`)
	if tf.Can(transport.KVMContainers) {
		tf.Plan(plan).ExpectAll(harness.Actions{
			"juju_application.one": harness.Update, "juju_application.two": harness.Replace, webAddress: harness.Create,
			"juju_machine.new": harness.Create,
		})
		return
	}
	tf.PlanFails(plan, `application "one"`, "drops a storage", `"spare"`).ExpectError(`application "three"`, "manifest.yaml").
		ExpectError(`application "web"`, "KVM containers").ExpectError("machine", "KVM containers")
}
