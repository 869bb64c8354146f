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
	"terraform-provider-juju/acctest/harness/terraform"
)

var (
	upstreamBin    = flag.String("upstream.bin", "", "a binary of upstream 2.2.1, for the tests that run it")
	recordUpstream = flag.Bool("upstream.record", false, "rewrite testdata/upstream/2.2.1/state.json with -upstream.bin")
)

// upstream2Scene is a test whose workspaces hold the configuration of testdata/upstream/2.2.1.
type upstream2Scene struct {
	*harness.Test
	t     *testing.T
	files map[string]string
}

func newUpstream2Scene(t *testing.T, needs ...harness.Need) *upstream2Scene {
	tf := harness.New(t, append(needs, harness.Superuser, harness.SandboxControl, harness.SandboxCloud)...)
	s := &upstream2Scene{tf, t, map[string]string{
		"main.tf": upstreamFixture(tf, "2.2.1/main.tf"), "kubeconfig": newMockCluster(t).kubeconfig(clusterAdminUser),
	}}
	if tf.Meets(harness.Terraform("1.11")) && tf.Meets(harness.Vault) {
		vault := tf.StartVault()
		s.files["secret_backend.tf"] = upstreamFixture(tf, "2.2.1/secret_backend.tf")
		s.files["terraform.tfvars"] = fmt.Sprintf("vault = { endpoint = %q, token = %q }\n", vault.Endpoint, vault.Token)
	}
	s.fill(tf, "")
	return s
}

func (s *upstream2Scene) fill(tf *harness.Test, state string) *harness.Test {
	for name, content := range s.files {
		tf.WriteFile(name, content)
	}
	if state != "" {
		tf.WriteFile("terraform.tfstate", state)
	}
	return tf
}

// upstream returns a workspace in which juju/juju is upstream itself.
func (s *upstream2Scene) upstream(state string) *harness.Test {
	tool, err := terraform.NewTool(s.t.Context(), terraform.Options{Binary: os.Getenv("TERRAFORM"), Provider: *upstreamBin})
	s.Must(err)
	s.t.Cleanup(func() { s.Must(tool.Close()) })
	fork := s.Fork()
	fork.Workspace, err = tool.Bare()
	s.Must(err)
	fork.Workspace.Setenv(s.Account.Env()...)
	fork.WriteFile("locals.tf", s.ReadFile("locals.tf"))
	return s.fill(fork, state)
}

// placeholders pairs each placeholder with its value in a workspace's state. A value that contains another comes before it.
func (s *upstream2Scene) placeholders(tf *harness.Test) [][2]string {
	kubeconfig, err := json.Marshal(s.files["kubeconfig"])
	s.Must(err)
	uuid := tf.Attr("juju_model.shop", "uuid")
	return [][2]string{
		{`"@KUBECONFIG@"`, string(kubeconfig)},
		{"@PROVIDER@", regexp.MustCompile(`"provider": ?"((?:[^"\\]|\\.)*)"`).FindStringSubmatch(tf.ReadFile("terraform.tfstate"))[1]},
		{"@UUID@", uuid}, {"@VAULT_UUID@", tf.State().Resources["juju_model.vault"].Attributes["uuid"]},
		{"@HOST@", "juju-" + uuid[len(uuid)-6:]}, {"@SECRET@", tf.Attr("juju_secret.token", "secret_id")},
		{"@AGENT_VERSION@", tf.Attr("juju_model.shop", "agent_version")}, {"@MODEL@", s.Model},
	}
}

// fixture returns upstream's state of the objects that this provider has made.
func (s *upstream2Scene) fixture() string {
	state := upstreamFixture(s.Test, "2.2.1/state.json")
	for _, pair := range s.placeholders(s.Test) {
		state = strings.ReplaceAll(state, pair[0], pair[1])
	}
	var file, own map[string]any
	s.Must(json.Unmarshal([]byte(state), &file))
	s.Must(json.Unmarshal([]byte(s.ReadFile("terraform.tfstate")), &own))
	file["terraform_version"] = own["terraform_version"] // old releases refuse a later one's state
	if s.files["secret_backend.tf"] == "" {
		file["resources"] = slices.DeleteFunc(file["resources"].([]any), func(r any) bool { return r.(map[string]any)["name"] == "vault" })
	}
	encoded, err := json.Marshal(file)
	s.Must(err)
	// Releases of Terraform differ in the sensitive marks that they store, whichever the provider.
	current := stateInstances(s.Test, s.ReadFile("terraform.tfstate"))
	return editedInstances(s.Test, string(encoded), func(address string, instance map[string]any) {
		instance["sensitive_attributes"] = current[address].Marks
	})
}

// expectOpensWhole expects upstream's state to plan nothing, and a refresh to keep each of its values.
func (s *upstream2Scene) expectOpensWhole(state string) *harness.Test {
	opened := s.fill(s.Fork(), state)
	opened.ExpectEmptyPlan("-refresh=false")
	opened.ExpectEmptyPlan()
	opened.Run("refresh").ExpectSuccess()
	refreshed := stateInstances(opened, opened.ReadFile("terraform.tfstate"))
	for address, stored := range harness.NotEmptyMap(s.t, stateInstances(opened, state)) {
		harness.Equal(s.t, lostValues(address, stored.Attributes, refreshed[address].Attributes), nil)
	}
	return opened
}

func TestUpstream2_state(t *testing.T) {
	s := newUpstream2Scene(t)
	s.ApplyOnly(s.files["main.tf"])
	state := s.fixture()
	types, ours := map[string]bool{}, stateInstances(s.Test, s.ReadFile("terraform.tfstate"))
	for address, theirs := range stateInstances(s.Test, state) {
		types[strings.Split(address, ".")[0]] = true
		// Upstream finds each object by its ID, and users' outputs read the rest.
		for _, name := range []string{"id", "unit_numbers", "agent_version", "secret_backend"} {
			harness.Equal(t, []any{address, name, ours[address].Attributes[name]}, []any{address, name, theirs.Attributes[name]})
		}
	}
	delete(types, "juju_secret_backend")
	harness.Equal(t, len(types), 18)
	opened := s.expectOpensWhole(state)

	if *upstreamBin != "" {
		back := s.upstream(s.ReadFile("terraform.tfstate")).Plan(s.files["main.tf"])
		t.Logf("upstream plans %v\n%s", back.Actions, back.Raw)
		maps.DeleteFunc(back.Actions, func(_ string, action harness.Action) bool { return action == harness.Update })
		harness.Equal(t, back.Actions, nil)
	}
	opened.Destroy()
}

func TestUpstream2_itself(t *testing.T) {
	if *upstreamBin == "" {
		t.Skip("needs a binary of upstream in -upstream.bin")
	}
	s := newUpstream2Scene(t, harness.Terraform("1.11"), harness.Vault)
	upstream := s.upstream("")
	upstream.Run("apply", "-auto-approve").ExpectSuccess()
	state := upstream.ReadFile("terraform.tfstate")
	if *recordUpstream {
		recorded := state
		for _, pair := range s.placeholders(upstream) {
			recorded = strings.ReplaceAll(recorded, pair[1], pair[0])
		}
		s.Must(os.WriteFile("testdata/upstream/2.2.1/state.json", []byte(recorded), 0o644))
	}
	s.expectOpensWhole(state).Destroy()
}
