package acctest

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	secretsapi "github.com/juju/juju/api/client/secrets"
	"github.com/juju/juju/core/secrets"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// liveSecret is a secret as the controller's administrator sees it.
type liveSecret struct {
	Name, Info string
	Value      map[string]string
	Revision   int
	Grantees   []string
}

func secretsAPI(tf *harness.Test) *secretsapi.Client {
	return secretsapi.NewClient(tf.Juju.Conn(tf.Model))
}

// liveSecrets returns the secrets of the test's model by ID.
func liveSecrets(tf *harness.Test) map[string]liveSecret {
	listed, err := secretsAPI(tf).ListSecrets(true, secrets.Filter{})
	tf.Must(err)
	all := map[string]liveSecret{}
	for _, details := range listed {
		secret := liveSecret{Name: details.Metadata.Label, Info: details.Metadata.Description, Revision: details.Metadata.LatestRevision}
		secret.Value, err = details.Value.Values()
		tf.Must(err)
		for _, grant := range details.Access {
			if name := strings.TrimPrefix(grant.Target, "application-"); name != "" { // Juju 4 lists a removed one without its name
				secret.Grantees = append(secret.Grantees, name)
			}
		}
		slices.Sort(secret.Grantees)
		all[details.Metadata.URI.ID] = secret
	}
	return all
}

func liveSecretOf(tf *harness.Test, address string) liveSecret {
	return liveSecrets(tf)[tf.Attr(address, "secret_id")]
}

func secretURIOf(tf *harness.Test, address string) *secrets.URI {
	uri, err := secrets.ParseURI(tf.Attr(address, "secret_id"))
	tf.Must(err)
	return uri
}

func encodedSecret(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func overwriteSecret(tf *harness.Test, address, token string) {
	tf.Must(secretsAPI(tf).UpdateSecret(secretURIOf(tf, address), "", nil, "", "", map[string]string{"token": encodedSecret(token)}))
}

func TestSecret_lifeCycle(t *testing.T) {
	tf := harness.New(t, needsSecrets)
	tf.Juju.AddModel(tf.Model)
	tf.Setenv("TF_LOG", "TRACE")
	plan := func(main, spare string) string {
		return fmt.Sprintf(`
			resource "juju_secret" "main" {
			  model = local.model
			  %s
			}
			resource "juju_secret" "spare" {
			  count = 2
			  model = local.model
			  value = { token = "spare" }
			  %s
			}`, main, spare)
	}
	hidden := []string{"first-s3cret", encodedSecret("first-s3cret"), "second-s3cret", encodedSecret("second-s3cret"), "foreign-s3cret"}

	tf.ApplyOnly(plan(`name = "api"
		info  = "For the API"
		value = { token = "first-s3cret", empty = "", absent = null, text = "é\n$${x}" }`, `name = "spare-${count.index}"`)).ExpectHidden(hidden...)
	tf.ExpectEmptyPlan().ExpectHidden(hidden...)
	id := tf.Attr("juju_secret.main", "secret_id")
	harness.Equal(t, liveSecrets(tf)[id], liveSecret{
		Name: "api", Info: "For the API", Revision: 1, Value: map[string]string{"token": "first-s3cret", "empty": "", "text": "é\n${x}"},
	})
	tf.ExpectAttr("juju_secret.main", "id", tf.Juju.UUID(tf.Model)+":"+id)
	tf.ExpectAttr("juju_secret.main", "secret_uri", "secret:"+id)

	// Both spares lose their names, which Juju itself lets only one secret do.
	second := plan(`name = "renamed"
		value = { token = "second-s3cret" }`, "")
	tf.Apply(second).ExpectHidden(hidden...)
	want := liveSecret{Name: "renamed", Revision: 2, Value: map[string]string{"token": "second-s3cret"}}
	harness.Equal(t, liveSecrets(tf)[id], want)
	for _, secret := range harness.NotEmptyMap(t, liveSecrets(tf)) {
		harness.NotContains(t, secret.Name, "spare")
	}

	overwriteSecret(tf, "juju_secret.main", "foreign-s3cret")
	tf.Must(secretsAPI(tf).RemoveSecret(secretURIOf(tf, "juju_secret.spare[0]"), "", nil))
	tf.ApplyOnly(second + `
		data "juju_secret" "found" {
		  model = local.model
		  name  = "renamed"
		}`).ExpectHidden(hidden...)
	want.Revision = 4
	harness.Equal(t, liveSecrets(tf)[id], want)
	harness.Equal(t, len(liveSecrets(tf)), 3)
	tf.ExpectAttr("data.juju_secret.found", "secret_id", id)

	reimportAs(tf, map[string]string{
		"juju_secret.main":     tf.Model + ":renamed",
		"juju_secret.spare[1]": tf.Attr("juju_secret.spare[1]", "id"),
	})
	tf.Destroy().ExpectHidden(hidden...)
	harness.Equal(t, liveSecrets(tf), nil)
}

func TestSecret_writeAccessIsEnough(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Superuser)
	plan := fmt.Sprintf(`
		resource "juju_secret" "this" {
		  model_uuid = %q
		  value      = { token = "mine" }
		}`, tf.Juju.AddModel(tf.Model))
	writer := tf.Juju.AddUser(tf.Name("writer"))
	tf.Juju.Grant(tf.Model, writer, "write")
	tf.LoginAs(writer)

	tf.Apply(plan)
	overwriteSecret(tf, "juju_secret.this", "theirs")
	tf.ApplyOnly(plan)
	harness.Equal(t, liveSecretOf(tf, "juju_secret.this"), liveSecret{Revision: 3, Value: map[string]string{"token": "mine"}})
	overwriteSecret(tf, "juju_secret.this", "rotated")
	tf.Plan(edited(t, plan, "value ", "lifecycle { ignore_changes = [value] }\nvalue ")).ExpectEmpty()
	tf.Destroy()
	harness.Equal(t, liveSecrets(tf), nil)
}

func TestSecret_writeOnly(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Terraform("1.11"))
	tf.Juju.AddModel(tf.Model)
	tf.Setenv("TF_LOG", "TRACE")
	apply := func(content, wantToken string, wantRevision int) {
		t.Helper()
		tf.ApplyOnly(`resource "juju_secret" "this" {
			model = local.model
			`+content+"\n}").ExpectHidden("s3cret", encodedSecret(wantToken))
		harness.Equal(t, liveSecretOf(tf, "juju_secret.this"), liveSecret{Revision: wantRevision, Value: map[string]string{"token": wantToken}})
		if state := tf.ReadFile("terraform.tfstate"); strings.Contains(content, "value_wo") {
			harness.NotContains(t, state, "s3cret")
		} else {
			harness.Contains(t, state, "s3cret")
		}
	}
	writeOnly := func(token string, version int) string {
		return fmt.Sprintf("value_wo = { token = %q }\nvalue_wo_version = %d", token, version)
	}
	apply(writeOnly("s3cret-a", 0), "s3cret-a", 1)
	apply(writeOnly("s3cret-b", 0), "s3cret-a", 1)
	apply(writeOnly("s3cret-b", 1), "s3cret-b", 2)
	overwriteSecret(tf, "juju_secret.this", "s3cret-foreign")
	apply(writeOnly("s3cret-b", 1), "s3cret-b", 4)
	apply(`value = { token = "s3cret-c" }`, "s3cret-c", 5)
	apply(writeOnly("s3cret-d", 0), "s3cret-d", 6)
	tf.ExpectEmptyPlan()
}

// Identical unnamed secrets are the hardest to tell apart after a lost reply.
func TestSecret_faults(t *testing.T) {
	tf := harness.New(t, needsSecrets, harness.Faults, harness.Kubernetes)
	tf.Juju.AddKubernetesModel(tf.Model)
	plan := func(unnamed int, name string) string {
		return fmt.Sprintf(`
			resource "juju_secret" "unnamed" {
			  count = %d
			  model = local.model
			  value = { token = "s3cret" }
			}
			resource "juju_secret" %q {
			  model = local.model
			  name  = "api"
			  value = { token = "s3cret" }
			}`, unnamed, name)
	}
	expectAllManaged := func(count int) {
		t.Helper()
		live := liveSecrets(tf)
		harness.Equal(t, len(live), count)
		for _, address := range tf.State().Managed() {
			delete(live, tf.Attr(address, "secret_id"))
		}
		harness.Equal(t, live, nil)
	}
	const create = "Secrets.CreateSecrets"

	tf.Front.Inject(faultproxy.Rule{Call: create, Params: `"api"`, Fault: faultproxy.LoseReply()})
	tf.Front.Inject(faultproxy.Rule{Call: create, Fault: faultproxy.Answer(
		`{"results":[{"error":{"message":"rolebindings.rbac.authorization.k8s.io \"model\" already exists"}}]}`)})
	lost := tf.Front.Inject(faultproxy.Rule{Call: create, Skip: 1, Times: 2, Fault: faultproxy.LoseReply()})
	tf.ApplyOnly(plan(5, "named"))
	harness.Equal(t, lost.Hits(), 2)
	expectAllManaged(6)

	withheld := silenceAfter(tf, faultproxy.Rule{Call: create})
	tf.StartApply(plan(6, "named")).Await(withheld).Interrupt().Wait()
	expectAllManaged(7)
	harness.Equal(t, tf.Tainted(), nil)

	tf.Front.Inject(faultproxy.Rule{Call: create, Params: "refused", Fault: faultproxy.Refuse("", "will not take s3cret or "+encodedSecret("s3cret"))})
	tf.Front.Inject(faultproxy.Rule{Call: create, Params: "unheard", Fault: faultproxy.Hang()})
	other := tf.Fork()
	other.Setenv("TF_LOG", "TRACE")
	failing := func(info, limit string) string {
		return inModelHCL("juju_secret", info, `info = "`+info+`"`, `value = { token = "s3cret" }`, `timeouts { create = "`+limit+`" }`)
	}
	other.ApplyFails(plan(0, "duplicate")+failing("refused", "5m"), `secret "api"`, "already exists", "terraform import").
		ExpectError("will not take").ExpectHidden("s3cret or", encodedSecret("s3cret"))
	other.ApplyFails(failing("unheard", expiring), "timed out", "not known whether")
	harness.Equal(t, other.Tainted(), []string{"juju_secret.unheard"})
	expectAllManaged(7)
	tf.Front.Inject(faultproxy.Rule{Call: "Secrets.RemoveSecrets", Times: 2, Fault: faultproxy.LoseReply()})
	tf.Destroy()
	harness.Equal(t, liveSecrets(tf), nil)
}

func TestSecret_invalid(t *testing.T) {
	tf := harness.New(t)
	tf.Config(`
		resource "juju_secret" "empty" {
		  model = local.model
		  value = {}
		}
		resource "juju_secret" "versioned" {
		  model            = local.model
		  value            = { token = "x" }
		  value_wo_version = 1
		}
		resource "juju_access_secret" "this" {
		  model        = local.model
		  secret_id    = "api"
		  applications = ["web"]
		}`)
	tf.Run("validate").ExpectError("at least one key").ExpectError("no effect without value_wo").ExpectError("secret_id", "secret's ID or URI")
	tf.PlanFails(`resource "juju_secret" "bare" { model = local.model }`, "at least one key")
}

func countSecrets(tf *harness.Test) int { return len(liveSecrets(tf)) }

// addForeignSecret makes a secret as somebody else would, and returns its ID.
func addForeignSecret(tf *harness.Test, name string) string {
	uri, err := secretsAPI(tf).CreateSecret(name, "", map[string]string{"token": encodedSecret("t")})
	tf.Must(err)
	parsed, err := secrets.ParseURI(uri)
	tf.Must(err)
	return parsed.ID
}
