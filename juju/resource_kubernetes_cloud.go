package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/kubernetes"
)

func init() { resources["juju_kubernetes_cloud"] = resourceKubernetesCloud }

func resourceKubernetesCloud() *resource {
	const forJAAS = " JAAS needs it when the cloud is added; a later change is only recorded, with a warning."
	return &resource{
		Kind: "Kubernetes cloud", Name: nameAt("name"),
		Description: "A Kubernetes cluster as a cloud on the controller, with a credential for it. Removing it is refused while it has models. " +
			"A plan notices that the cloud or its credential has gone, but no other change made elsewhere.",
		Schema: attributes{
			"name": text("The cloud's name.", required, replaces, checkedBy(canon.CloudName)),
			"kubernetes_config": text("The content of a kubeconfig file, whose current context is used. It is needed to add the cloud. "+
				"A change updates the cloud and its credential in place. Without it the provider cannot remove the service account, and warns of that.", optional, sensitive),
			"skip_service_account_creation": boolean("Gives Juju the kubeconfig's own user. Otherwise the provider connects to the cluster, "+
				"makes a service account with full rights for Juju, and removes it with the cloud. An account that another program made stays.", optional),
			"storage_class_name":  text("The storage class for the workloads and operators of new models. Juju picks none by itself.", optional),
			"parent_cloud_name":   text("The cloud that hosts the cluster."+forJAAS, optional),
			"parent_cloud_region": text("The region that hosts the cluster."+forJAAS, optional),
			"credential":          text("The name of the credential, for the `credential` of a `juju_model`.", computed),
		},
		Plan: planKubernetesCloud, Check: checkKubernetesCloud, Replaced: noteCloudReplaced,
		Create: createKubernetesCloud, Read: readKubernetesCloud, Update: updateKubernetesCloud,
		Delete: deleteKubernetesCloud, Import: importKubernetesCloud,
	}
}

// kubernetesCredentialName is in the ID even while the credential itself is missing.
func (op *operation) kubernetesCredentialName() string {
	_, name, _ := strings.Cut(op.text("id"), ":")
	return cmp.Or(name, op.text("name"))
}

func (op *operation) kubernetesCloud() (client.KubernetesCloud, error) {
	cloud := client.KubernetesCloud{
		Name: op.text("name"), Credential: op.kubernetesCredentialName(), ServiceAccount: !op.State.At("skip_service_account_creation").Bool(),
		ParentCloud: op.text("parent_cloud_name"), ParentRegion: op.text("parent_cloud_region"), StorageClass: op.text("storage_class_name"),
	}
	err := errors.New("kubernetes_config must be set to add the cloud")
	if text := op.text("kubernetes_config"); text != "" {
		cloud.Config, err = kubernetes.ParseKubeconfig(text)
	}
	return cloud, at("kubernetes_config", err)
}

// planKubernetesCloud puts back a credential that has gone, if there is a kubeconfig to make it from.
func planKubernetesCloud(_ context.Context, op *operation) error {
	if !op.Prior.Null() && op.Prior.At("credential").Blank() && !op.Config.At("kubernetes_config").Blank() {
		op.Set("credential", op.kubernetesCredentialName())
	}
	return nil
}

func checkKubernetesCloud(ctx context.Context, op *operation) error {
	config := op.State.At("kubernetes_config")
	cloud, err := op.kubernetesCloud()
	if err != nil && config.Known() && (op.Prior.Null() || !config.Blank() && op.Changes("kubernetes_config")) {
		return err
	}
	return checkCloudName(ctx, op, cloud.ID())
}

func createKubernetesCloud(ctx context.Context, op *operation) error {
	cloud, err := op.kubernetesCloud()
	if err != nil {
		return err
	}
	added, err := op.run.controller.AddKubernetesCloud(ctx, cloud)
	if added {
		op.setID(cloud.ID())
	}
	if err == nil {
		op.Set("credential", cloud.Credential)
	}
	return err
}

func readKubernetesCloud(ctx context.Context, op *operation) error {
	cloud, err := op.run.controller.Cloud(ctx, op.text("name"))
	if err != nil {
		return err
	}
	if cloud.Type != client.KubernetesCloudType {
		return fmt.Errorf("the cloud of that name is of type %q, which a juju_cloud manages", cloud.Type)
	}
	own, err := op.run.controller.CredentialNames(ctx, cloud.Name)
	if err != nil {
		return err
	}
	switch name := op.kubernetesCredentialName(); {
	case slices.Contains(own, name):
		op.Set("credential", name)
	case op.importing && len(own) > 0:
		return unknownName("the cloud", "credential", name, own)
	default:
		op.Set("credential", nil)
	}
	return nil
}

func updateKubernetesCloud(op *operation) []step {
	const parentIsFixed = "Juju takes it only when the cloud is added. To add the cloud anew, apply with -replace."
	return []step{
		op.onlyRecorded("parent_cloud_name", parentIsFixed),
		op.onlyRecorded("parent_cloud_region", parentIsFixed),
		on("kubernetes_config skip_service_account_creation credential", func(ctx context.Context) error {
			if op.State.At("kubernetes_config").Blank() {
				if op.Changes("skip_service_account_creation") {
					op.Warn("skip_service_account_creation", "The credential of "+op.subject()+" stays as it is", "A new one needs kubernetes_config.")
				}
				return nil
			}
			cloud, err := op.kubernetesCloud()
			if err != nil {
				return err
			}
			return op.warnOfLeftover(op.run.controller.UpdateKubernetesCloud(ctx, cloud))
		}),
		on("storage_class_name", func(ctx context.Context) error {
			return op.run.controller.SetStorageClass(ctx, op.text("name"), op.text("storage_class_name"))
		}),
	}
}

func deleteKubernetesCloud(ctx context.Context, op *operation) error {
	cloud, _ := op.kubernetesCloud() // without a kubeconfig, the service account is reported as left over
	return op.warnOfLeftover(op.run.controller.RemoveKubernetesCloud(ctx, cloud))
}

func (op *operation) warnOfLeftover(err error) error {
	if _, ok := errors.AsType[*client.LeftoverError](err); ok {
		op.Warn("", "Could not remove the service account of "+op.subject(), sentence(err))
		return nil
	}
	return err
}

func importKubernetesCloud(_ context.Context, op *operation, id string) error {
	name, credential, _ := strings.Cut(strings.TrimSpace(id), ":")
	if credential = cmp.Or(credential, name); canon.CloudName(name) != nil || canon.CredentialName(credential) != nil {
		return malformedID(id, "CLOUD:CREDENTIAL")
	}
	op.setID(name, credential)
	op.Set("name", name)
	return nil
}
