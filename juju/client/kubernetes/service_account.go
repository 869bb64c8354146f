package kubernetes

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"

	"terraform-provider-juju/juju/client/transport"
)

// ServiceAccount is Juju's own way into a cluster. It is named and labelled as
// by `juju add-k8s`, so that `juju remove-k8s` can remove it too.
type ServiceAccount struct{ id string }

// AccountNamespace holds the service account and its token.
const AccountNamespace = "kube-system"

const (
	accountLabel   = "juju-credential"
	rbacGroup      = "rbac.authorization.k8s.io"
	accountSecrets = "api/v1/namespaces/" + AccountNamespace + "/secrets"
)

// ServiceAccountFor derives the account's name from the controller and the cloud, so that a retry makes no second account.
func ServiceAccountFor(controllerUUID, cloud string) ServiceAccount {
	digest := sha256.Sum256([]byte(controllerUUID + "/" + cloud))
	return ServiceAccount{hex.EncodeToString(digest[:8])}
}

// Issued reports whether the credential holds this account's token.
func (a ServiceAccount) Issued(c Credential) bool { return c.Attributes[kubeAccountAttribute] == a.id }

// Name returns the name that each of the account's objects has in the cluster.
func (a ServiceAccount) Name() string { return accountLabel + "-" + a.id }

// kubeObject has the fields of the four kinds of object that make up an account.
type kubeObject struct {
	collection string

	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   kubeMetadata    `json:"metadata"`
	Type       string          `json:"type,omitempty"`
	Rules      []kubeRule      `json:"rules,omitempty"`
	RoleRef    kubeReference   `json:"roleRef,omitzero"`
	Subjects   []kubeReference `json:"subjects,omitempty"`
}

type kubeMetadata struct {
	Name        string            `json:"name"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

type kubeRule struct {
	APIGroups       []string `json:"apiGroups,omitempty"`
	Resources       []string `json:"resources,omitempty"`
	NonResourceURLs []string `json:"nonResourceURLs,omitempty"`
	Verbs           []string `json:"verbs"`
}

type kubeReference struct {
	APIGroup  string `json:"apiGroup,omitempty"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// objects lists the account's parts in the order in which they are made.
func (a ServiceAccount) objects() []kubeObject {
	const rbac = rbacGroup + "/v1"
	all := []string{"*"}
	plain := kubeMetadata{Name: a.Name(), Labels: map[string]string{accountLabel: a.id}}
	annotated := plain
	annotated.Annotations = map[string]string{"kubernetes.io/service-account.name": a.Name()}
	return []kubeObject{
		{collection: "api/v1/namespaces/" + AccountNamespace + "/serviceaccounts", APIVersion: "v1", Kind: "ServiceAccount",
			Metadata: plain},
		{collection: "apis/" + rbac + "/clusterroles", APIVersion: rbac, Kind: "ClusterRole", Metadata: plain,
			Rules: []kubeRule{{APIGroups: all, Resources: all, Verbs: all}, {NonResourceURLs: all, Verbs: all}}},
		{collection: "apis/" + rbac + "/clusterrolebindings", APIVersion: rbac, Kind: "ClusterRoleBinding", Metadata: plain,
			RoleRef:  kubeReference{APIGroup: rbacGroup, Kind: "ClusterRole", Name: a.Name()},
			Subjects: []kubeReference{{Kind: "ServiceAccount", Name: a.Name(), Namespace: AccountNamespace}}},
		{collection: accountSecrets, APIVersion: "v1", Kind: "Secret", Metadata: annotated,
			Type: "kubernetes.io/service-account-token"},
	}
}

// Ensure makes whatever the account lacks, and returns its credential.
func (a ServiceAccount) Ensure(ctx context.Context, cluster *Cluster) (Credential, error) {
	for _, object := range a.objects() {
		err := cluster.do(ctx, http.MethodPost, object.collection, object, nil)
		if err != nil && !transport.Is(err, transport.AlreadyExists) {
			return Credential{}, fmt.Errorf("making the %s %s in the cluster: %w", object.Kind, a.Name(), err)
		}
	}
	var secret struct{ Data struct{ Token []byte } }
	err := transport.Poll(ctx, func() (bool, string, error) {
		err := cluster.do(ctx, http.MethodGet, accountSecrets+"/"+a.Name(), nil, &secret)
		return len(secret.Data.Token) > 0, "the cluster to issue a token for " + a.Name(), err
	})
	return Credential{"oauth2", map[string]string{kubeTokenAttribute: string(secret.Data.Token), kubeAccountAttribute: a.id}}, err
}

// Remove goes on past a refusal, so that as little as possible stays.
func (a ServiceAccount) Remove(ctx context.Context, cluster *Cluster) (failure error) {
	for _, object := range slices.Backward(a.objects()) {
		err := cluster.do(ctx, http.MethodDelete, object.collection+"/"+a.Name(), nil, nil)
		if err != nil && failure == nil && !transport.Is(err, transport.NotFound) {
			failure = err
		}
	}
	return failure
}
