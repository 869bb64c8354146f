package acctest

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	clusterAdminToken   = "token-of-the-cluster-admin"
	clusterAccountToken = "token-of-the-service-account"
)

// mockCluster is as much of a Kubernetes API as a service account needs.
type mockCluster struct {
	*httptest.Server
	mu      sync.Mutex
	objects map[string]mockClusterObject // by path
	// refused is a collection in which nothing may be made or deleted.
	refused string
	// loseReplies cuts the connection after an object is made.
	loseReplies bool
}

type mockClusterObject struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	RoleRef  struct{ Kind, Name string }
	Subjects []struct{ Kind, Name, Namespace string }
	reads    int
}

func newMockCluster(t *testing.T) *mockCluster {
	c := &mockCluster{objects: map[string]mockClusterObject{}}
	c.Server = httptest.NewTLSServer(c)
	t.Cleanup(c.Close)
	return c
}

func (c *mockCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	object, exists := c.objects[r.URL.Path]
	switch {
	case r.Header.Get("Authorization") != "Bearer "+clusterAdminToken:
		w.WriteHeader(http.StatusUnauthorized)
	case c.refused != "" && strings.Contains(r.URL.Path, c.refused):
		http.Error(w, `{"message": "`+c.refused+` is forbidden"}`, http.StatusForbidden)
	case r.Method == http.MethodPost:
		c.create(w, r)
	case !exists:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(c.objects, r.URL.Path)
	default:
		// A cluster issues the token a moment later, and only for an account that exists.
		data := map[string][]byte{}
		if _, ok := c.objects["/api/v1/namespaces/kube-system/serviceaccounts/"+object.Metadata.Annotations["kubernetes.io/service-account.name"]]; ok && object.reads > 0 {
			data["token"] = []byte(clusterAccountToken)
		}
		object.reads++
		c.objects[r.URL.Path] = object
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data}) // The provider reports a reply that does not arrive.
	}
}

func (c *mockCluster) create(w http.ResponseWriter, r *http.Request) {
	var object mockClusterObject
	if json.NewDecoder(r.Body).Decode(&object) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	where := path.Join(r.URL.Path, object.Metadata.Name)
	if _, exists := c.objects[where]; exists {
		w.WriteHeader(http.StatusConflict)
		return
	}
	c.objects[where] = object
	if c.loseReplies {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(http.StatusCreated)
}

func (c *mockCluster) misbehave(refused string, loseReplies bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused, c.loseReplies = refused, loseReplies
}

// collections lists the collection of each object. A binding counts only if it joins a role and an account that exist.
func (c *mockCluster) collections() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found []string
	for where, object := range maps.All(c.objects) {
		_, sound := c.objects["/apis/rbac.authorization.k8s.io/v1/clusterroles/"+object.RoleRef.Name]
		for _, subject := range object.Subjects {
			_, known := c.objects["/api/v1/namespaces/"+subject.Namespace+"/serviceaccounts/"+subject.Name]
			sound = sound && known
		}
		collection := path.Base(path.Dir(where))
		if collection == "clusterrolebindings" && (!sound || len(object.Subjects) == 0) {
			collection = "a dangling binding"
		}
		found = append(found, collection)
	}
	slices.Sort(found)
	return found
}

var wholeServiceAccount = []string{"clusterrolebindings", "clusterroles", "secrets", "serviceaccounts"}

func (c *mockCluster) authority() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw}))
}

// kubeconfig takes the user's settings as a YAML mapping.
func (c *mockCluster) kubeconfig(user string) string {
	return fmt.Sprintf(`
current-context: main
contexts: [{name: main, context: {cluster: mock, user: admin}}]
clusters: [{name: mock, cluster: {server: %q, certificate-authority-data: %q}}]
users: [{name: admin, user: %s}]
`, c.URL, base64.StdEncoding.EncodeToString([]byte(c.authority())), user)
}

const clusterAdminUser = "{token: " + clusterAdminToken + "}"
