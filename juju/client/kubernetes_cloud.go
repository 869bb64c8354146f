package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/kubernetes"
	"terraform-provider-juju/juju/client/transport"
)

// KubernetesCloudType is the type of every cloud that is a cluster.
const KubernetesCloudType = "kubernetes"

// KubernetesCloud is a cluster as a cloud, with one credential of the user's.
type KubernetesCloud struct {
	Name, Credential string
	Config           *kubernetes.Kubeconfig
	// ServiceAccount gives Juju an account of its own, in place of the kubeconfig's user.
	ServiceAccount bool
	// These are used only when the cloud is added.
	ParentCloud, ParentRegion, StorageClass string
}

// ID returns the ID by which the cloud is imported.
func (k KubernetesCloud) ID() string { return k.Name + ":" + k.Credential }

func (k KubernetesCloud) credentialName() CredentialName { return CredentialName{k.Name, k.Credential} }

func (k KubernetesCloud) definition() (Cloud, error) {
	authority, err := k.Config.CACertificate()
	return Cloud{
		Name: k.Name, Type: KubernetesCloudType, Endpoints: CloudEndpoints{API: k.Config.Server()},
		AuthTypes: []string{"certificate", "clientcertificate", "oauth2", "oauth2withcert", "userpass"},
		// Juju keeps the old certificate if the list is empty, so "no certificate" is sent as one empty string.
		CACertificates: []string{authority}, SkipTLSVerify: k.Config.Insecure(),
	}, err
}

var storageClassKeys = []string{"operator-storage", "workload-storage"}

func storageClassDefaults(class string) map[string]any {
	defaults := map[string]any{}
	for _, key := range storageClassKeys {
		defaults[key] = class
	}
	return defaults
}

// AddKubernetesCloud reports whether the cloud may now exist, which it can in spite of an error.
func (c *Client) AddKubernetesCloud(ctx context.Context, k KubernetesCloud) (added bool, err error) {
	cloud, err := k.definition()
	if err != nil {
		return false, err
	}
	args := cloud.args()
	args.Cloud.HostCloudRegion = "other"
	if k.ParentCloud != "" || k.ParentRegion != "" {
		args.Cloud.HostCloudRegion = k.ParentCloud + "/" + k.ParentRegion
	}
	if k.StorageClass != "" {
		args.Cloud.Config = storageClassDefaults(k.StorageClass)
	}
	if err := c.uniqueCloud(k.Name, k.ID()).requireFree(ctx); err != nil {
		return false, err
	}
	credential, err := c.kubernetesCredential(ctx, k)
	if err == nil {
		err = c.addCloud(ctx, k.ID(), args)
	}
	if err == nil {
		return true, c.Credentials().Add(ctx, k.credentialName(), Credential(credential))
	}
	if _, taken := errors.AsType[*AlreadyExistsError](err); k.ServiceAccount && !taken {
		look, cancel := LastLook(ctx)
		defer cancel()
		_ = c.removeServiceAccount(look, k) // the next try takes over whatever stays
	}
	return IsUnconfirmed(err), err
}

func (c *Client) kubernetesCredential(ctx context.Context, k KubernetesCloud) (kubernetes.Credential, error) {
	if !k.ServiceAccount {
		return k.Config.UserCredential()
	}
	account, cluster, err := c.reachServiceAccount(ctx, k)
	if err != nil {
		return kubernetes.Credential{}, err
	}
	return account.Ensure(ctx, cluster)
}

func (c *Client) serviceAccountOf(ctx context.Context, cloud string) (kubernetes.ServiceAccount, error) {
	login, err := c.controller.Login(ctx)
	return kubernetes.ServiceAccountFor(login.ControllerUUID, cloud), err
}

func (c *Client) reachServiceAccount(ctx context.Context, k KubernetesCloud) (kubernetes.ServiceAccount, *kubernetes.Cluster, error) {
	account, err := c.serviceAccountOf(ctx, k.Name)
	if err != nil {
		return account, nil, err
	}
	if k.Config == nil {
		return account, nil, errors.New("there is no kubeconfig to reach the cluster with")
	}
	cluster, err := k.Config.Connect(ctx)
	return account, cluster, err
}

// LeftoverError says that all went well, except that a service account is still in the cluster.
type LeftoverError struct {
	account kubernetes.ServiceAccount
	cause   error
}

func (e *LeftoverError) Error() string {
	return fmt.Sprintf("%v. If the cluster still exists, "+
		"delete the ClusterRoleBinding, ClusterRole, ServiceAccount and Secret named %s (namespace %s)",
		e.cause, e.account.Name(), kubernetes.AccountNamespace)
}

// accountRemovalTimeout limits the removal of a service account, since the cluster may have been destroyed already.
const accountRemovalTimeout = 10 * time.Second

func (c *Client) removeServiceAccount(ctx context.Context, k KubernetesCloud) error {
	ctx, cancel := context.WithTimeout(ctx, accountRemovalTimeout)
	defer cancel()
	account, cluster, err := c.reachServiceAccount(ctx, k)
	if err == nil {
		err = account.Remove(ctx, cluster)
	}
	if err != nil {
		return &LeftoverError{account, err}
	}
	return nil
}

// hasOwnServiceAccount reports whether the cloud's credential is that of a service account which this provider made.
func (c *Client) hasOwnServiceAccount(ctx context.Context, k KubernetesCloud) (bool, error) {
	account, err := c.serviceAccountOf(ctx, k.Name)
	if err != nil {
		return false, err
	}
	credential, err := c.Credentials().Get(ctx, k.credentialName())
	if IsNotFound(err) {
		return k.ServiceAccount, nil
	}
	return account.Issued(kubernetes.Credential(credential)), err
}

// CheckKubernetesUpdate returns an error if the cloud cannot be given its kubeconfig's address and certificate.
func (c *Client) CheckKubernetesUpdate(ctx context.Context, k KubernetesCloud) error {
	_, err := c.redefinition(ctx, k)
	return err
}

// redefinition returns the cloud as its kubeconfig describes it, or nil if the controller can change no cloud and need not.
func (c *Client) redefinition(ctx context.Context, k KubernetesCloud) (*Cloud, error) {
	cloud, err := k.definition()
	if err != nil {
		return nil, err
	}
	current, err := c.Cloud(ctx, k.Name)
	if err != nil {
		return nil, err
	}
	if current.SkipTLSVerify && !cloud.SkipTLSVerify {
		return nil, errors.New("the cloud was added with insecure-skip-tls-verify, which Juju cannot switch off; keep that " +
			"setting in the kubeconfig, or replace the cloud with -replace")
	}
	cloud.Regions = current.Regions // models name them
	refusal := c.Require(ctx, transport.ChangeClouds)
	if !transport.Is(refusal, transport.NotSupported) {
		return &cloud, refusal
	}
	// SkipTLSVerify is not compared, because JAAS does not report it.
	certificates := func(c Cloud) string { return strings.TrimSpace(strings.Join(c.CACertificates, "\n")) }
	if current.Endpoints.API != cloud.Endpoints.API || certificates(current) != certificates(cloud) {
		return nil, fmt.Errorf("%w, and the kubeconfig has another server or certificate authority; keep the old ones, or replace "+
			"the cloud with -replace",
			refusal)
	}
	return nil, nil
}

// UpdateKubernetesCloud gives the cloud its kubeconfig's address and a credential to match. It may return a LeftoverError.
func (c *Client) UpdateKubernetesCloud(ctx context.Context, k KubernetesCloud) error {
	cloud, err := c.redefinition(ctx, k)
	if err != nil {
		return err
	}
	hadAccount, err := c.hasOwnServiceAccount(ctx, k)
	if err != nil {
		return err
	}
	credential, err := c.kubernetesCredential(ctx, k)
	if err != nil {
		return err
	}
	if cloud != nil {
		if err := c.UpdateCloud(ctx, *cloud); err != nil {
			return err
		}
	}
	if err := c.Credentials().Put(ctx, k.credentialName(), Credential(credential)); err != nil || !hadAccount || k.ServiceAccount {
		return err
	}
	return c.removeServiceAccount(ctx, k)
}

// SetStorageClass sets the storage class of a cloud's new models, or for "" unsets it.
func (c *Client) SetStorageClass(ctx context.Context, cloud, class string) error {
	// Where a cloud cannot change, it keeps the class that it was added with, and only an empty default hides that.
	canUnset, err := c.Can(ctx, transport.ChangeClouds)
	if err != nil {
		return err
	}
	if class == "" && canUnset {
		args := params.UnsetModelDefaults{Keys: []params.ModelUnsetKeys{{CloudTag: cloudTag(cloud), Keys: storageClassKeys}}}
		return writeItems(ctx, c.controller, "ModelManager", "UnsetModelDefaults", args)
	}
	args := params.SetModelDefaults{
		Config: []params.ModelDefaultValues{{CloudTag: cloudTag(cloud), Config: storageClassDefaults(class)}},
	}
	return writeItems(ctx, c.controller, "ModelManager", "SetModelDefaults", args)
}

// RemoveKubernetesCloud removes the cloud and then the
// service account that was made for it. It may return a LeftoverError.
func (c *Client) RemoveKubernetesCloud(ctx context.Context, k KubernetesCloud) error {
	hadAccount, err := c.hasOwnServiceAccount(ctx, k)
	if err != nil {
		return err
	}
	if err := c.RemoveCloud(ctx, k.Name); err != nil || !hadAccount {
		return err
	}
	return c.removeServiceAccount(ctx, k)
}
