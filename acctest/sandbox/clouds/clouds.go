// Package clouds puts stand-ins in place of Juju's cloud providers. They
// validate as the real ones do, and connect to nothing.
package clouds

import (
	"fmt"

	"github.com/juju/juju/caas"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/environs"
	"github.com/juju/juju/environs/config"
	"github.com/juju/juju/environs/context"
	secrets "github.com/juju/juju/secrets/provider"

	"terraform-provider-juju/acctest/sandbox/control"
)

const lxdType = "lxd"

// Cloud is a cloud with the administrator's credential for it.
type Cloud struct {
	cloud.Cloud
	Credential cloud.Credential
}

// Machines is the machine cloud.
func Machines() Cloud {
	return Cloud{
		cloud.Cloud{
			Name:      control.MachineCloud,
			Type:      lxdType,
			AuthTypes: cloud.AuthTypes{cloud.CertificateAuthType},
			Regions:   []cloud.Region{{Name: control.Region}},
		},
		cloud.NewCredential(cloud.CertificateAuthType, map[string]string{
			"server-cert": "unused", "client-cert": "unused", "client-key": "unused",
		}),
	}
}

// Kubernetes is the Kubernetes cloud. Its endpoint need not be a cluster's.
func Kubernetes(endpoint string) Cloud {
	return Cloud{
		cloud.Cloud{
			Name:            control.KubernetesCloud,
			Type:            cloud.CloudTypeKubernetes,
			HostCloudRegion: "microk8s/" + control.Region,
			Endpoint:        endpoint,
			AuthTypes: cloud.AuthTypes{
				cloud.CertificateAuthType, cloud.ClientCertificateAuthType, cloud.OAuth2AuthType, cloud.UserPassAuthType,
			},
			Regions: []cloud.Region{{Name: control.Region}},
		},
		cloud.NewCredential(cloud.OAuth2AuthType, map[string]string{"Token": "unused"}),
	}
}

// ModelDefaults are the settings that every model on a cloud inherits.
func ModelDefaults(c cloud.Cloud, charmhubURL string) map[string]any {
	defaults := map[string]any{config.CharmHubURLKey: charmhubURL}
	if c.Type == cloud.CloudTypeKubernetes {
		// The backend "auto" would keep secrets in the cluster.
		defaults[config.SecretBackendKey] = secrets.Internal
		for _, key := range []string{"workload-storage", "operator-storage"} {
			if _, set := c.Config[key]; !set {
				defaults[key] = "microk8s-hostpath"
			}
		}
	}
	return defaults
}

// Register replaces every provider that Juju's API server links, and adds the
// common types of cloud that it does not.
func Register() error {
	registry := environs.GlobalProviderRegistry()
	standIns := map[string]environs.EnvironProvider{}
	for _, name := range registry.RegisteredProviders() {
		original, err := registry.Provider(name)
		if err != nil {
			return err
		}
		registry.UnregisterProvider(name)
		if container, ok := original.(caas.ContainerEnvironProvider); ok {
			standIns[name] = kubernetesProvider{container, original.(schemaSource)}
		} else {
			standIns[name] = machineProvider{EnvironProvider: original, credentials: original.CredentialSchemas()}
		}
	}
	lxd, ok := standIns[lxdType].(machineProvider)
	if !ok {
		return fmt.Errorf("the API server links no %s provider", lxdType)
	}
	for name, credentials := range unlinkedCredentials() {
		standIns[name] = machineProvider{lxd.EnvironProvider, credentials}
	}
	for name, standIn := range standIns {
		if err := registry.RegisterProvider(standIn, name); err != nil {
			return err
		}
	}
	return nil
}

func unlinkedCredentials() map[string]map[cloud.AuthType]cloud.CredentialSchema {
	plain := func(name string) cloud.NamedCredentialAttr { return cloud.NamedCredentialAttr{Name: name} }
	hidden := func(name string) cloud.NamedCredentialAttr {
		return cloud.NamedCredentialAttr{Name: name, CredentialAttr: cloud.CredentialAttr{Hidden: true}}
	}
	return map[string]map[cloud.AuthType]cloud.CredentialSchema{
		"manual": {cloud.EmptyAuthType: {}},
		"maas":   {cloud.OAuth1AuthType: {hidden("maas-oauth")}},
		"ec2":    {cloud.AccessKeyAuthType: {plain("access-key"), hidden("secret-key")}},
		"openstack": {
			cloud.AccessKeyAuthType: {plain("access-key"), hidden("secret-key"), plain("tenant-name"), plain("tenant-id"), plain("version")},
			cloud.UserPassAuthType: {
				plain("username"), hidden("password"), plain("tenant-name"), plain("tenant-id"), plain("version"),
				plain("domain-name"), plain("project-domain-name"), plain("user-domain-name"),
			},
		},
	}
}

// emptyModel is what both kinds of cloud do for a model as a whole: nothing.
type emptyModel struct{ config *config.Config }

func (m emptyModel) Config() *config.Config                                        { return m.config }
func (emptyModel) Create(context.ProviderCallContext, environs.CreateParams) error { return nil }
func (emptyModel) Destroy(context.ProviderCallContext) error                       { return nil }
