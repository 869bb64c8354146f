package acctest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

var recordState = flag.Bool("state.record", false, "rewrite testdata/state/state.json with PROVIDER_BIN; see the README there")

const (
	stateFixtureDir = "testdata/state/"
	// providerPrivateKey holds the provider's part of private state. The other keys are the SDK's.
	providerPrivateKey = "terraform-provider-juju"
)

// fixturePrivateState is the provider's private state in the fixture, to the byte. No other resource has any.
var fixturePrivateState = map[string]string{
	"juju_action.imported": `{"imported":true}`,
	"juju_application.image": `{"hashes":{"image":"7b19acf0ee51f0ca4e79eae22830e7354985d7db938484b1` +
		`e8d9508706f985b6e27e37a10ee5c4bc8a536fb4b71bd64a"}}`,
	"juju_application.imported": `{"imported":true,"unclaimed":{"config":["debug","title"]}}`,
	"juju_application.removing": `{"removing":true}`,
	"juju_machine.host":         `{"constraints":"cores=2 mem=2G"}`,
	"juju_machine.imported":     `{"imported":true,"unclaimed":{"annotations":null}}`,
	"juju_model.imported": `{"imported":true,"unclaimed":{"annotations":null,"config":["automatically-retry-hooks","logging-config",` +
		`"resource-tags","storage-default-block-source","storage-default-filesystem-source","update-status-hook-interval"]}}`,
	"juju_open_ports.image": `{"units":["image/0"]}`,
	"juju_secret.imported":  `{"imported":true}`,
	"juju_secret.token":     `{"revision":1}`,
}

func stateFixture(tf *harness.Test, name string) string {
	content, err := os.ReadFile(stateFixtureDir + name)
	tf.Must(err)
	return string(content)
}

// stateInstance is a resource as the state file has it.
type stateInstance struct {
	Attributes map[string]any
	Private    []byte
	Marks      json.RawMessage `json:"sensitive_attributes"`
}

func stateInstances(tf *harness.Test, state string) map[string]stateInstance {
	var file struct {
		Resources []struct {
			Type, Name string
			Instances  []stateInstance
		}
	}
	tf.Must(json.Unmarshal([]byte(state), &file))
	instances := map[string]stateInstance{}
	for _, resource := range file.Resources {
		instances[resource.Type+"."+resource.Name] = resource.Instances[0]
	}
	return instances
}

// providerPrivate returns the provider's private state as JSON, or "" if there is none.
func (i stateInstance) providerPrivate(tf *harness.Test) string {
	var private map[string]json.RawMessage
	if len(i.Private) > 0 {
		tf.Must(json.Unmarshal(i.Private, &private))
	}
	return string(private[providerPrivateKey])
}

// statePlaceholders pairs each placeholder of the fixture with its value in this run, as JSON spells it.
// A value that contains another comes before it.
func statePlaceholders(tf *harness.Test) [][2]string {
	kubeconfig, err := json.Marshal(tf.ReadFile("kubeconfig"))
	tf.Must(err)
	return [][2]string{
		{`"@KUBECONFIG@"`, string(kubeconfig)},
		{"@PROVIDER@", regexp.MustCompile(`"provider": ?"((?:[^"\\]|\\.)*)"`).FindStringSubmatch(tf.ReadFile("terraform.tfstate"))[1]},
		{"@HOST_HOSTNAME@", tf.Attr("juju_machine.host", "hostname")},
		{"@IMPORTED_HOSTNAME@", tf.Attr("juju_machine.imported", "hostname")},
		{"@UUID@", tf.Attr("juju_model.this", "uuid")},
		{"@IMPORTED_UUID@", tf.Attr("juju_model.imported", "uuid")},
		{"@SECRET@", tf.Attr("juju_secret.token", "secret_id")},
		{"@IMPORTED_SECRET@", tf.Attr("juju_secret.imported", "secret_id")},
		{"@MODEL@", tf.Model},
	}
}

// recordStateFixture takes a copy of the state through the steps that leave private state behind, and stores the result.
func recordStateFixture(tf *harness.Test) {
	recorder := forkWithState(tf, tf.ReadFile("terraform.tfstate"))
	for _, address := range recorder.State().Managed() {
		if strings.HasSuffix(address, ".imported") {
			recorder.Run("state", "rm", address).ExpectSuccess()
			recorder.Import(address, tf.Attr(address, "id"))
		}
	}
	recorder.Run("refresh").ExpectSuccess()
	unanswered := tf.Front.Inject(faultproxy.Rule{Call: "Application.DestroyApplication", Fault: faultproxy.Hang()})
	recorder.Start("destroy", "-auto-approve", "-target=juju_application.removing").Await(unanswered.Reached()).Interrupt().Wait()

	state := recorder.ReadFile("terraform.tfstate")
	for _, pair := range statePlaceholders(tf) {
		state = strings.ReplaceAll(state, pair[1], pair[0])
	}
	tf.Must(os.WriteFile(stateFixtureDir+"state.json", []byte(state), 0o644))
}

// filledStateFixture returns the fixture as the state of the objects that tf has made.
func filledStateFixture(tf *harness.Test) string {
	state := stateFixture(tf, "state.json")
	for _, pair := range statePlaceholders(tf) {
		state = strings.ReplaceAll(state, pair[0], pair[1])
	}
	// Recent releases of Terraform store more sensitive marks, whichever the provider, and plan an update where they are missing.
	current := stateInstances(tf, tf.ReadFile("terraform.tfstate"))
	return editedInstances(tf, state, func(address string, instance map[string]any) {
		instance["sensitive_attributes"] = current[address].Marks
	})
}

func editedInstances(tf *harness.Test, state string, edit func(address string, instance map[string]any)) string {
	var file map[string]any
	tf.Must(json.Unmarshal([]byte(state), &file))
	for _, item := range file["resources"].([]any) {
		resource := item.(map[string]any)
		edit(fmt.Sprint(resource["type"], ".", resource["name"]), resource["instances"].([]any)[0].(map[string]any))
	}
	encoded, err := json.Marshal(file)
	tf.Must(err)
	return string(encoded)
}

// forkWithState returns a workspace with that state and the fixture's configuration, less the override.
func forkWithState(tf *harness.Test, state string) *harness.Test {
	fork := tf.Fork()
	fork.WriteFile("terraform.tfstate", state)
	fork.WriteFile("kubeconfig", tf.ReadFile("kubeconfig"))
	fork.Config(stateFixture(tf, "main.tf"))
	return fork
}

// lostValues describes each part of before that after lacks or has changed. Added keys and filled nulls are no loss.
func lostValues(path string, before, after any) (lost []string) {
	switch before := before.(type) {
	case nil:
		return nil
	case map[string]any:
		if after, ok := after.(map[string]any); ok {
			for _, key := range slices.Sorted(maps.Keys(before)) {
				if value, kept := after[key]; kept {
					lost = append(lost, lostValues(path+"."+key, before[key], value)...)
				} else {
					lost = append(lost, path+"."+key+" is gone")
				}
			}
			return lost
		}
	case []any:
		if after, ok := after.([]any); ok && len(after) == len(before) {
			for i := range before {
				lost = append(lost, lostValues(fmt.Sprint(path, ".", i), before[i], after[i])...)
			}
			return lost
		}
	default:
		if before == after {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %#v, and is %#v", path, before, after)}
}

// expectPrivateKept expects the workspace's private state of a resource to hold all that the JSON in want does.
func expectPrivateKept(t *testing.T, tf *harness.Test, address, want string) {
	t.Helper()
	got := stateInstances(tf, tf.ReadFile("terraform.tfstate"))[address].providerPrivate(tf)
	harness.Equal(t, lostValues("the private state of "+address, decodedJSON(tf, []byte(want)), decodedJSON(tf, []byte(got))), nil)
}

// decodedJSON returns nil for no text at all.
func decodedJSON(tf *harness.Test, text []byte) (value any) {
	if len(text) > 0 {
		tf.Must(json.Unmarshal(text, &value))
	}
	return value
}

// The provider under test makes the objects, and its state gives only their IDs. Every check starts from the fixture.
func TestStateFormat(t *testing.T) {
	tf := harness.New(t, harness.Faults, harness.SandboxControl, harness.SandboxCloud, harness.Kubernetes, harness.Terraform("1.3"))
	tf.WriteFile("kubeconfig", newMockCluster(t).kubeconfig(clusterAdminUser))
	tf.WriteFile("create_override.tf", stateFixture(tf, "create_override.tf"))
	tf.ApplyOnly(stateFixture(tf, "main.tf"))
	tf.Juju.Settle(tf.Model)
	tf.Juju.Settle(tf.Name("imported"))
	if *recordState {
		recordStateFixture(tf)
	}
	state := filledStateFixture(tf)

	expectFixtureIsWhole(t, tf, state)
	expectStateOpens(t, tf, state)
	expectMachineConstraintsCount(tf, state)
	expectUnclaimedKeysStay(t, tf, state)
	expectSecretRevisionCounts(t, tf, state)
	expectDriftIsNoticed(t, tf, state)
	forkWithState(tf, state).Destroy()
}

func expectFixtureIsWhole(t *testing.T, tf *harness.Test, state string) {
	types, private := map[string]bool{}, map[string]string{}
	for address, instance := range stateInstances(tf, state) {
		name, _, _ := strings.Cut(address, ".")
		types[name] = true
		if stored := instance.providerPrivate(tf); stored != "" {
			private[address] = stored
		}
	}
	harness.Equal(t, len(types), 20)
	harness.Equal(t, private, fixturePrivateState)
}

// The empty plans also show that "imported" and "units" count: without them, main.tf differs from the state.
func expectStateOpens(t *testing.T, tf *harness.Test, state string) {
	opened := forkWithState(tf, state)
	opened.ExpectEmptyPlan("-refresh=false")
	opened.ExpectEmptyPlan()

	opened.Run("refresh").ExpectSuccess()
	refreshed := stateInstances(tf, opened.ReadFile("terraform.tfstate"))
	for address, stored := range stateInstances(tf, state) {
		after := refreshed[address]
		harness.Equal(t, lostValues(address, stored.Attributes, after.Attributes), nil)
		if address != "juju_application.removing" {
			harness.Equal(t, lostValues("the private state of "+address, decodedJSON(tf, stored.Private), decodedJSON(tf, after.Private)), nil)
		} else if got := after.providerPrivate(tf); strings.Contains(got, `"removing":true`) {
			t.Errorf("Juju never heard of the removal, but after a refresh the private state of %s is %s", address, got)
		}
	}
}

// A constraint that the machine has might be the model's. Only "constraints" shows that the configuration has dropped one.
func expectMachineConstraintsCount(tf *harness.Test, state string) {
	opened := forkWithState(tf, state)
	dropped := strings.Replace(opened.ReadFile("main.tf"), `"cores=2 mem=2G"`, `"mem=2G"`, 1)
	opened.Plan(dropped, "-target=juju_machine.host").Expect("juju_machine.host", harness.Replace)
}

func expectUnclaimedKeysStay(t *testing.T, tf *harness.Test, state string) {
	opened := forkWithState(tf, state)
	original := opened.ReadFile("main.tf")
	targets := []string{"-target=juju_application.imported", "-target=juju_model.imported"}
	opened.ApplyOnly(edited(t, original, `"Shop"`, `"Store"`, `"10m"`, `"20m"`), targets...)
	application, model := tf.Juju.Config(tf.Model, "imported"), tf.Juju.ModelConfig(tf.Name("imported"))
	harness.Equal(t, []string{application["title"], application["debug"]}, []string{"Store", "true"})
	harness.Equal(t, []string{model["update-status-hook-interval"], model["automatically-retry-hooks"]}, []string{"20m", "false"})
	expectPrivateKept(t, opened, "juju_application.imported", `{"imported":true,"unclaimed":{"config":["debug"]}}`)
	expectPrivateKept(t, opened, "juju_model.imported",
		edited(t, fixturePrivateState["juju_model.imported"], `"annotations":null,`, "", `,"update-status-hook-interval"`, ""))
	opened.ApplyOnly(original, targets...)
}

// "revision" counts for value_wo, which the Terraform that wrote the fixture lacks. So the secret's attributes are changed
// to those of a write-only one, and its private state stays as it was written.
func expectSecretRevisionCounts(t *testing.T, tf *harness.Test, state string) {
	const secret = "juju_secret.token"
	opened := forkWithState(tf, editedInstances(tf, state, func(address string, instance map[string]any) {
		if address == secret {
			maps.Copy(instance["attributes"].(map[string]any), map[string]any{"value": nil, "value_wo_version": 7})
		}
	}))
	opened.Run("refresh", "-target="+secret).ExpectSuccess()
	opened.ExpectAttr(secret, "value_wo_version", "7")

	overwriteSecret(tf, secret, "changed")
	opened.Run("refresh", "-target="+secret).ExpectSuccess()
	if version, kept := opened.Attrs(secret)["value_wo_version"]; kept {
		t.Errorf("the secret has a new revision, but value_wo_version is still %s", version)
	}
	overwriteSecret(tf, secret, "example")
}

// Without "hashes" another's image would pass for the configured one, without "units" every unit would lack its ports,
// and without "removing" a dying application would count as gone.
func expectDriftIsNoticed(t *testing.T, tf *harness.Test, state string) {
	const image, ports, removing = "juju_application.image", "juju_open_ports.image", "juju_application.removing"
	original := stateFixture(tf, "main.tf")
	tf.ApplyOnly(edited(t, original, "/db:1", "/db:2"), "-target="+image)
	opened := forkWithState(tf, state)
	tf.Must(tf.Sandbox.PauseAgents(tf.Model))
	tf.Juju.StartRemovingApplication(tf.Model, "removing")
	opened.Plan(original).ExpectAll(harness.Actions{image: harness.Update, removing: harness.Replace}).ExpectWarning("still removing")

	tf.Juju.Scale(tf.Name("imported"), "image", 2)
	opened.Run("refresh", "-target="+ports, "-target="+removing).ExpectSuccess()
	expectPrivateKept(t, opened, removing, fixturePrivateState[removing])
	opened.ExpectAttr(ports, "missing.%", "1")
	opened.ExpectAttr(ports, "missing.image/1", "80/tcp,443/tcp")
	tf.Must(tf.Sandbox.ResumeAgents(tf.Model))
}
