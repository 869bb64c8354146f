package acctest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	cloudapi "github.com/juju/juju/api/client/cloud"
	"github.com/juju/juju/api/client/keymanager"
	"github.com/juju/juju/cloud"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/sandbox/faultproxy"
)

// accessScene has one of each resource for users, access, keys, credentials and clouds. None depends on another.
type accessScene struct {
	*harness.Test
	t                          *testing.T
	cluster                    *mockCluster
	uuid, url, guest, key, md5 string
}

const (
	scenePassword = "password-of-the-new-user"
	sceneAPIKey   = "key-of-the-maas-api"
)

var sceneSecrets = []string{scenePassword, sceneAPIKey, clusterAdminToken, clusterAccountToken}

func newAccessScene(t *testing.T) *accessScene {
	tf := harness.New(t, harness.Superuser, harness.Faults)
	s := &accessScene{Test: tf, t: t, cluster: newMockCluster(t), uuid: tf.Juju.AddModel(tf.Model), guest: tf.Juju.AddUser(tf.Name("guest")).Name}
	s.url = offerTestDatabase(tf)
	s.key, s.md5 = numberedKey(tf, 1)
	spare, _ := numberedKey(tf, 0)
	_, err := keymanager.NewClient(tf.Juju.Conn(tf.Model)).AddKeys("admin", spare)
	tf.Must(err)
	clouds := cloudapi.NewClient(tf.Juju.Controller())
	tf.Must(clouds.AddCloud(cloud.Cloud{Name: tf.Name("home"), Type: "maas", AuthTypes: cloud.AuthTypes{"oauth1"}}, true))
	t.Cleanup(func() { tf.Must(clouds.RemoveCloud(tf.Name("home"))) })
	return s
}

// plan puts more into every resource.
func (s *accessScene) plan(more string) string {
	return strings.ReplaceAll(fmt.Sprintf(`
		resource "juju_user" "this" {
		  name     = "${local.model}-new"
		  password = %q
		  MORE
		}
		resource "juju_access_model" "this" {
		  model  = local.model
		  access = "write"
		  users  = ["${local.model}-guest"]
		  MORE
		}
		resource "juju_access_offer" "this" {
		  offer_url = %q
		  consume   = ["${local.model}-guest"]
		  MORE
		}
		resource "juju_ssh_key" "this" {
		  model   = local.model
		  payload = %q
		  MORE
		}
		resource "juju_credential" "this" {
		  name       = "deployer"
		  auth_type  = "oauth1"
		  attributes = { maas-oauth = %q }
		  cloud { name = "${local.model}-home" }
		  MORE
		}
		resource "juju_cloud" "this" {
		  name       = "${local.model}-maas"
		  type       = "maas"
		  auth_types = ["oauth1"]
		  regions    = [{ name = "west" }, { name = "east" }]
		  MORE
		}
		resource "juju_kubernetes_cloud" "this" {
		  name              = "${local.model}-k8s"
		  kubernetes_config = %q
		  MORE
		}`, scenePassword, s.url, s.key, sceneAPIKey, s.cluster.kubeconfig(clusterAdminUser)), "MORE", more)
}

// expect expects the controller and the cluster to have all of it, or none.
func (s *accessScene) expect(all bool) {
	s.t.Helper()
	got := map[string]bool{
		"user":               localUser(s.Test, s.Name("new")) != nil,
		"model access":       modelAccessOf(s.Test, s.Model, s.guest)[0] != "",
		"offer access":       offerAccessOf(s.Test, s.guest)[0] != "",
		"key":                len(numberedKeysIn(s.Test)) > 1,
		"credential":         controllerCredential(s.Test, s.Name("home"), "deployer") != nil,
		"cloud":              cloudNamed(s.Test, s.Name("maas")) != nil,
		"cluster":            cloudNamed(s.Test, s.Name("k8s")) != nil,
		"cluster credential": controllerCredential(s.Test, s.Name("k8s"), s.Name("k8s")) != nil,
		"service account":    len(s.cluster.collections()) > 0,
	}
	for what, exists := range got {
		if exists != all {
			s.t.Errorf("the %s exists: %t, want %t", what, exists, all)
		}
	}
	if all {
		harness.Equal(s.t, s.cluster.collections(), wholeServiceAccount)
	}
}

// meet makes one call of each resource's Create meet a fault.
func (s *accessScene) meet(fault faultproxy.Fault) []*faultproxy.Injection {
	s.Front.ClearRules()
	return s.inject(fault, "UserManager.AddUser", "ModelManager.ModifyModelAccess", "ApplicationOffers.ModifyOfferAccess",
		"KeyManager.AddKeys", "Cloud.AddCredentials -home", "Cloud.AddCloud -maas", "Cloud.AddCloud -k8s")
}

// inject takes calls as "Facade.Method", or that and text in the call's parameters.
func (s *accessScene) inject(fault faultproxy.Fault, calls ...string) (injections []*faultproxy.Injection) {
	for _, text := range calls {
		call, params, _ := strings.Cut(text, " ")
		injections = append(injections, s.Front.Inject(faultproxy.Rule{Call: call, Params: params, Fault: fault}))
	}
	return injections
}

func (s *accessScene) expectMet(injections []*faultproxy.Injection) {
	s.t.Helper()
	for i, injection := range injections {
		if injection.Hits() != 1 {
			s.t.Errorf("fault %d met %d calls, want one", i, injection.Hits())
		}
	}
}

func TestAccess_lostRepliesAndNamesakes(t *testing.T) {
	s := newAccessScene(t)
	s.Setenv("TF_LOG", "TRACE")
	lost := append(s.meet(faultproxy.LoseReply()), s.inject(faultproxy.LoseReply(), "Cloud.AddCredentials -k8s")...)
	// One at a time, so that each cut connection loses the reply that it was meant to.
	s.ApplyOnly(s.plan(""), "-parallelism=1").ExpectHidden(sceneSecrets...)
	s.expectMet(lost)
	s.expect(true)
	s.ExpectEmptyPlan().ExpectHidden(sceneSecrets...)

	other := s.Fork()
	refused := other.ApplyFails(s.plan(""), "already exists", `"user:`+s.Name("new")+`"`)
	for _, id := range []string{"sshkey:" + s.uuid + ":" + s.md5, "deployer:" + s.Name("home") + ":false:true", s.Name("maas"), s.Name("k8s") + ":" + s.Name("k8s")} {
		refused.ExpectError("already exists", `"`+id+`"`)
	}
	s.expect(true)

	lost = s.inject(faultproxy.LoseReply(), "UserManager.RemoveUser", "ModelManager.ModifyModelAccess", "ApplicationOffers.ModifyOfferAccess",
		"KeyManager.DeleteKeys", "Cloud.RevokeCredentialsCheckModels", "Cloud.RemoveClouds -maas", "Cloud.RemoveClouds -k8s")
	s.Destroy("-parallelism=1").ExpectHidden(sceneSecrets...)
	s.expectMet(lost)
	s.expect(false)
}

func TestAccess_refusalsTimeoutsAndInterrupts(t *testing.T) {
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
	s.Apply(s.plan(""))
	s.expect(true)
	s.Destroy()
	s.expect(false)
}

// The controller does the work, and then answers no look at it.
func TestAccess_unconfirmedObjectsStayInState(t *testing.T) {
	s := newAccessScene(t)
	plan := s.plan("") + storagePoolHCL("late", "tmpfs", "") + inModelHCL("juju_secret", "late", `name = "late"`, `value = { token = "t" }`)
	var done []<-chan struct{}
	for _, rule := range []faultproxy.Rule{
		{Call: "UserManager.AddUser"}, {Call: "KeyManager.AddKeys"}, {Call: "Cloud.AddCredentials"}, {Call: "Cloud.AddCloud", Params: "-maas"},
		{Call: "Cloud.AddCloud", Params: "-k8s"}, {Call: "Storage.CreatePool"}, {Call: "Secrets.CreateSecrets"},
		{Call: "ModelManager.ModifyModelAccess"}, {Call: "ApplicationOffers.ModifyOfferAccess"},
	} {
		done = append(done, silenceAfter(s.Test, rule))
	}
	running := s.StartApply(plan)
	for _, event := range done {
		running.Await(event)
	}
	s.Front.Inject(faultproxy.Rule{Call: "*", Times: faultproxy.Always, Fault: faultproxy.Hang()})
	running.Interrupt().Wait()
	harness.Equal(t, len(s.Tainted()), len(done))

	s.Front.ClearRules()
	s.Apply(plan)
	s.expect(true)
	harness.Equal(t, len(liveSecrets(s.Test)), 1)
	s.Destroy()
	s.expect(false)
}

// stored puts upstream's objects, each "type version attributes", in place of the state's own.
// What Terraform itself notes about each, such as which attributes are sensitive, stays.
func (s *accessScene) stored(objects ...string) {
	kubeconfig, err := json.Marshal(s.cluster.kubeconfig(clusterAdminUser))
	s.Must(err)
	fill := strings.NewReplacer("$NAME", s.Model, "$UUID", s.uuid, "$URL", s.url, "$KEY", s.key, "$MD5", s.md5,
		"$PASSWORD", scenePassword, "$API_KEY", sceneAPIKey, "$KUBECONFIG", string(kubeconfig))
	var state map[string]any
	s.Must(json.Unmarshal([]byte(s.ReadFile("terraform.tfstate")), &state))
	instances := map[string]map[string]any{}
	for _, entry := range state["resources"].([]any) {
		resource := entry.(map[string]any)
		instances[resource["type"].(string)] = resource["instances"].([]any)[0].(map[string]any)
	}
	for _, object := range objects {
		parts := strings.SplitN(fill.Replace(object), " ", 3)
		instance := instances[parts[0]]
		instance["schema_version"], instance["attributes"] = json.RawMessage(parts[1]), json.RawMessage(parts[2])
		delete(instance, "private")
	}
	content, err := json.Marshal(state)
	s.Must(err)
	s.WriteFile("terraform.tfstate", string(content))
}

func TestAccess_upstreamState(t *testing.T) {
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

func TestAccess_badInput(t *testing.T) {
	tf := harness.New(t)
	tf.Config(`
		resource "juju_user" "this" {
		  name     = "no spaces"
		  password = ""
		}
		resource "juju_access_model" "this" {
		  model  = "any"
		  access = "owner"
		  users  = ["a/b"]
		}
		resource "juju_access_offer" "this" {
		  offer_url = "admin/any.db"
		  read      = ["dev"]
		  admin     = ["Dev@local"]
		}
		resource "juju_ssh_key" "this" {
		  model   = "any"
		  payload = "ssh-rsa nonsense"
		}
		resource "juju_credential" "this" {
		  name                  = "deployer"
		  auth_type             = "empty"
		  controller_credential = false
		  cloud { name = "any" }
		}
		resource "juju_cloud" "this" {
		  name            = "any"
		  type            = "maas"
		  auth_types      = []
		  ca_certificates = ["nonsense"]
		  regions         = [{ name = "east", endpiont = "x" }]
		}`)
	result := tf.Run("validate")
	for _, phrase := range []string{`invalid user name "no spaces"`, "must not be empty", `"owner" is not one of`, `invalid user name "a/b"`, "already named in read",
		"invalid SSH public key", "kept nowhere", "at least one auth type", "PEM text", `did you mean "endpoint"`} {
		if result.ExitCode != 1 || !strings.Contains(strings.ToLower(strings.Join(strings.Fields(result.Raw), " ")), strings.ToLower(phrase)) {
			t.Errorf("want an error that says %q, but %s", phrase, result)
		}
	}
	tf.PlanFails(`
		resource "juju_kubernetes_cloud" "path" {
		  name              = "any"
		  kubernetes_config = "~/.kube/config"
		}
		resource "juju_kubernetes_cloud" "none" { name = "other" }`, "not its path").ExpectError("kubernetes_config must be set")
}
