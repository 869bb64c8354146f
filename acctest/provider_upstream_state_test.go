package acctest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

func upstreamFixture(tf *harness.Test, name string) string {
	content, err := os.ReadFile("testdata/upstream/" + name)
	tf.Must(err)
	if !tf.Can(transport.Secrets) {
		return secretsOfFixture.ReplaceAllString(string(content), "")
	}
	return string(content)
}

// secretsOfFixture matches a secret or its access, as a block of HCL or as a line of a state.
var secretsOfFixture = regexp.MustCompile(`(?s:resource "juju_(access_)?secret".*?\n})|.*"type": "juju_(access_)?secret".*\n`)

// withMarksOf gives a state the sensitive marks that this Terraform has stored for the same resources.
// Recent releases store more of them, whichever the provider, and plan an update where they are missing.
func withMarksOf(tf *harness.Test, state string) string {
	var stored struct {
		Resources []struct {
			Type      string
			Instances []struct {
				Marks json.RawMessage `json:"sensitive_attributes"`
			}
		}
	}
	tf.Must(json.Unmarshal([]byte(tf.ReadFile("terraform.tfstate")), &stored))
	for _, resource := range stored.Resources {
		if marks := resource.Instances[0].Marks; marks != nil {
			line := regexp.MustCompile(`("type": "` + resource.Type + `".*"sensitive_attributes": )\[\]`)
			state = line.ReplaceAllString(state, "${1}"+strings.Join(strings.Fields(string(marks)), ""))
		}
	}
	return state
}

// misfits lists the paths at which a stored value is not of a type, which is written as "string", "number",
// "bool", [ELEMENT], {"*": ELEMENT} or {NAME: TYPE}. Like upstream, it skips attributes that the type lacks.
func misfits(path string, value, wanted any) (paths []string) {
	fits := false
	switch value := value.(type) {
	case nil:
		fits = true
	case string:
		fits = wanted == "string"
	case float64:
		fits = wanted == "number"
	case bool:
		fits = wanted == "bool"
	case []any:
		var element []any
		if element, fits = wanted.([]any); fits {
			for _, item := range value {
				paths = append(paths, misfits(path+".*", item, element[0])...)
			}
		}
	case map[string]any:
		var members map[string]any
		members, fits = wanted.(map[string]any)
		for name, item := range value {
			if member := cmp.Or(members[name], members["*"]); member != nil {
				paths = append(paths, misfits(path+"."+name, item, member)...)
			}
		}
	}
	if !fits {
		return []string{path}
	}
	return paths
}

// expectWayBack holds this provider's state against what upstream 1.5.6 reads, and against theirs, its state of the same objects.
func expectWayBack(t *testing.T, tf *harness.Test, theirs string) {
	t.Helper()
	var types map[string]struct {
		Version    int
		Attributes any
	}
	var stored struct {
		Resources []struct {
			Type      string
			Instances []struct {
				Version    int `json:"schema_version"`
				Attributes any
			}
		}
	}
	tf.Must(json.Unmarshal([]byte(upstreamFixture(tf, "1.5.6-types.json")), &types))
	tf.Must(json.Unmarshal([]byte(tf.ReadFile("terraform.tfstate")), &stored))
	for _, resource := range harness.NotEmpty(t, stored.Resources) {
		ours, wanted := resource.Instances[0], types[resource.Type]
		if ours.Version != wanted.Version {
			t.Errorf("%s is stored at version %d, and upstream reads %d", resource.Type, ours.Version, wanted.Version)
		}
		harness.Equal(t, misfits(resource.Type, ours.Attributes, wanted.Attributes), nil)
	}

	// Upstream finds each object by its ID, and replaces one whose name or model is not as it would have stored it.
	upstream := tf.Fork()
	upstream.WriteFile("terraform.tfstate", theirs)
	harness.Equal(t, upstream.State().Managed(), tf.State().Managed())
	for address, resource := range harness.NotEmptyMap(t, upstream.State().Resources) {
		for _, path := range []string{"id", "name", "model_uuid", "uuid", "machine_id", "secret_id", "application_name", "url", "charm.0.name"} {
			if want, stores := resource.Attributes[path]; stores {
				tf.ExpectAttr(address, path, want)
			}
		}
	}
}

func TestUpstreamState_coreResources(t *testing.T) {
	tf := harness.New(t, harness.Machines, harness.Superuser)
	current := upstreamFixture(tf, "plan.tf")
	tf.ApplyOnly(current)
	ours := tf.State()
	providerAddress := regexp.MustCompile(`"provider": ?"((?:[^"\\]|\\.)*)"`).FindStringSubmatch(tf.ReadFile("terraform.tfstate"))[1]
	fill := strings.NewReplacer(
		"@PROVIDER@", providerAddress, "@MODEL@", tf.Model, "@OWNER@", tf.Account.Username, "@UUID@", tf.Juju.UUID(tf.Model),
		"@CREDENTIAL@", tf.Attr("juju_model.shop", "credential"), "@SECRET@", ours.Resources["juju_secret.token"].Attributes["secret_id"],
		"@SPARE@", tf.Attr("juju_machine.spare", "machine_id"), "@DB_MACHINE@", tf.Attr(dbAddress, "machines.0"),
		"@WEB_MACHINE_0@", tf.Attr(webAddress, "machines.0"), "@WEB_MACHINE_1@", tf.Attr(webAddress, "machines.1"))
	expectWayBack(t, tf, fill.Replace(upstreamFixture(tf, "1.5.6.json")))

	oneEndpoint := edited(t, inOldDialect(current), `endpoints        = ["db"]`, `endpoint = "db"`)
	earliest := regexp.MustCompile(`(?s)resource "juju_(access_)?secret".*?\n}|storage_directives[^\n]*|endpoint_bindings[^\n]*`).ReplaceAllString(oneEndpoint, "")
	plans := map[string]string{"0.10.1": earliest, "0.15.1": oneEndpoint, "0.23.3": inOldDialect(current), "1.5.6": current}
	for _, release := range slices.Sorted(maps.Keys(plans)) {
		t.Log("the state of upstream", release)
		swapped := tf.Fork()
		swapped.WriteFile("terraform.tfstate", withMarksOf(tf, fill.Replace(upstreamFixture(tf, release+".json"))))
		swapped.Config(plans[release])
		swapped.ExpectEmptyPlan("-refresh=false")
		if release == "0.15.1" {
			swapped.Plan(current, "-refresh=false").ExpectEmpty()
			swapped.Plan(current).ExpectEmpty()
		}
		swapped.Plan(plans[release]).ExpectEmpty()
		swapped.Run("refresh").ExpectSuccess()
		for address, stored := range harness.NotEmptyMap(t, swapped.State().Resources) {
			harness.Equal(t, stored.Attributes["id"], ours.Resources[address].Attributes["id"])
		}
	}

	// Upstream taints an application whose constraints Juju respelled.
	tainted := edited(t, fill.Replace(upstreamFixture(tf, "0.15.1.json")), `"instances": [{"schema_version": 0, "attributes": {"charm": [{"base": "ubuntu@22.04"`,
		`"instances": [{"status": "tainted", "schema_version": 0, "attributes": {"charm": [{"base": "ubuntu@22.04"`)
	swapped := tf.Fork()
	swapped.WriteFile("terraform.tfstate", withMarksOf(tf, tainted))
	swapped.PlanFails(oneEndpoint, `Refusing to replace application "db"`, "data/0", "terraform untaint")
	swapped.Run("untaint", dbAddress).ExpectSuccess()
	swapped.ExpectEmptyPlan()
	swapped.Destroy()
}

func TestUpstreamState_accessResources(t *testing.T) {
	s := newAccessScene(t)
	s.ApplyOnly(s.plan(""))
	own := s.ReadFile("terraform.tfstate")
	unchanging := []string{
		`juju_access_offer 0 {"id": "$URL", "offer_url": "$URL", "admin": null, "consume": ["$NAME-guest"], "read": null}`,
		`juju_credential 0 {"id": "deployer:$NAME-home:false:true", "name": "deployer", "auth_type": "oauth1", "attributes": {"maas-oauth": "$API_KEY"},
			"client_credential": false, "controller_credential": true, "cloud": [{"name": "$NAME-home"}]}`,
		`juju_cloud 0 {"id": "$NAME-maas", "name": "$NAME-maas", "type": "maas", "auth_types": ["oauth1"], "ca_certificates": null, "endpoint": null, "regions": [
			{"name": "west", "endpoint": null, "identity_endpoint": null, "storage_endpoint": null},
			{"name": "east", "endpoint": null, "identity_endpoint": null, "storage_endpoint": null}]}`,
		`juju_kubernetes_cloud 0 {"id": "$NAME-k8s:$NAME-k8s", "name": "$NAME-k8s", "credential": "$NAME-k8s", "kubernetes_config": $KUBECONFIG, "parent_cloud_name": null}`,
	}
	for release, objects := range map[string][]string{
		"0.10": {
			`juju_user 0 {"id": "user:$NAME-new", "name": "$NAME-new", "display_name": "", "password": "$PASSWORD"}`,
			`juju_access_model 0 {"id": "$NAME:write", "model": "$NAME", "access": "write", "users": ["$NAME-guest", "$NAME-guest"]}`,
			`juju_ssh_key 0 {"id": "sshkey:$NAME:key1@example.test", "model": "$NAME", "payload": "$KEY\n"}`,
		},
		"0.23": {
			`juju_user 0 {"id": "user:$NAME-new", "name": "$NAME-new", "display_name": null, "password": "$PASSWORD"}`,
			`juju_access_model 1 {"id": "$NAME:write:$NAME-guest", "model": "$NAME", "access": "write", "users": ["$NAME-guest"]}`,
			`juju_ssh_key 0 {"id": "sshkey:$NAME:$MD5", "model": "$NAME", "payload": "$KEY"}`,
		},
		"1.5": {
			`juju_user 0 {"id": "user:$NAME-new", "name": "$NAME-new", "display_name": null, "password": "$PASSWORD"}`,
			`juju_access_model 2 {"id": "$UUID:write:$NAME-guest", "model_uuid": "$UUID", "access": "write", "users": ["$NAME-guest"]}`,
			`juju_ssh_key 1 {"id": "sshkey:$UUID:$MD5", "model_uuid": "$UUID", "payload": "$KEY"}`,
		},
	} {
		t.Log("the state of release", release)
		s.stored(append(objects, unchanging...)...)
		s.ExpectEmptyPlan()
		s.ExpectEmptyPlan("-refresh=false")
	}
	s.WriteFile("terraform.tfstate", own)
	s.Destroy()
}
