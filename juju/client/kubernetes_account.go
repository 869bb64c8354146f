package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"

	"terraform-provider-juju/juju/client/transport"
)

// serviceAccount is Juju's own way into a cluster. It is named and labelled as
// by `juju add-k8s`, so that `juju remove-k8s` can remove it too.
type serviceAccount struct{ id string }

const (
	accountLabel     = "juju-credential"
	accountNamespace = "kube-system"
	rbacGroup        = "rbac.authorization.k8s.io"
	accountSecrets   = "api/v1/namespaces/" + accountNamespace + "/secrets"
)

// serviceAccountOf gives a cloud the same account every time, so that no second try leaves a second one.
func (c *Client) serviceAccountOf(ctx context.Context, cloud string) (serviceAccount, error) {
	login, err := c.controller.Login(ctx)
	digest := sha256.Sum256([]byte(login.ControllerUUID + "/" + cloud))
	return serviceAccount{hex.EncodeToString(digest[:8])}, err
}

func (a serviceAccount) name() string { return accountLabel + "-" + a.id }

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
func (a serviceAccount) objects() []kubeObject {
	const rbac = rbacGroup + "/v1"
	all := []string{"*"}
	plain := kubeMetadata{Name: a.name(), Labels: map[string]string{accountLabel: a.id}}
	annotated := plain
	annotated.Annotations = map[string]string{"kubernetes.io/service-account.name": a.name()}
	return []kubeObject{
		{collection: "api/v1/namespaces/" + accountNamespace + "/serviceaccounts", APIVersion: "v1", Kind: "ServiceAccount", Metadata: plain},
		{collection: "apis/" + rbac + "/clusterroles", APIVersion: rbac, Kind: "ClusterRole", Metadata: plain,
			Rules: []kubeRule{{APIGroups: all, Resources: all, Verbs: all}, {NonResourceURLs: all, Verbs: all}}},
		{collection: "apis/" + rbac + "/clusterrolebindings", APIVersion: rbac, Kind: "ClusterRoleBinding", Metadata: plain,
			RoleRef:  kubeReference{APIGroup: rbacGroup, Kind: "ClusterRole", Name: a.name()},
			Subjects: []kubeReference{{Kind: "ServiceAccount", Name: a.name(), Namespace: accountNamespace}}},
		{collection: accountSecrets, APIVersion: "v1", Kind: "Secret", Metadata: annotated, Type: "kubernetes.io/service-account-token"},
	}
}

// ensure makes whatever the account lacks, and returns its credential.
func (a serviceAccount) ensure(ctx context.Context, cluster *transport.Cluster) (Credential, error) {
	for _, object := range a.objects() {
		if err := cluster.Do(ctx, http.MethodPost, object.collection, object, nil); err != nil && !transport.Is(err, transport.AlreadyExists) {
			return Credential{}, fmt.Errorf("making the %s %s in the cluster: %w", object.Kind, a.name(), err)
		}
	}
	var secret struct{ Data struct{ Token []byte } }
	err := transport.Poll(ctx, func() (bool, string, error) {
		err := cluster.Do(ctx, http.MethodGet, accountSecrets+"/"+a.name(), nil, &secret)
		return len(secret.Data.Token) > 0, "the cluster to issue a token for " + a.name(), err
	})
	return Credential{"oauth2", map[string]string{kubeTokenAttribute: string(secret.Data.Token), kubeAccountAttribute: a.id}}, err
}

// remove goes on past a refusal, so that as little as possible stays.
func (a serviceAccount) remove(ctx context.Context, cluster *transport.Cluster) (failure error) {
	for _, object := range slices.Backward(a.objects()) {
		err := cluster.Do(ctx, http.MethodDelete, object.collection+"/"+a.name(), nil, nil)
		if err != nil && failure == nil && !transport.Is(err, transport.NotFound) {
			failure = err
		}
	}
	return failure
}
