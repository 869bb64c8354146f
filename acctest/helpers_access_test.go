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

func newAccessScene(t *testing.T, needs ...harness.Need) *accessScene {
	tf := harness.New(t, append(needs, harness.Machines, harness.Superuser, harness.Faults)...)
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
	for i, injection := range harness.NotEmpty(s.t, injections) {
		if injection.Hits() != 1 {
			s.t.Errorf("fault %d met %d calls, want one", i, injection.Hits())
		}
	}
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
