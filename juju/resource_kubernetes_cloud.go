package juju

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/kubernetes"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

func resourceKubernetesCloud() shim.Resource {
	const forJAAS = " JAAS requires it when the cloud is added. A later change is saved in the state with a warning, and has " +
		"no effect in Juju."
	r := &lifecycle.Resource{Kind: "Kubernetes cloud", Name: lifecycle.NameFrom("name"), UniqueName: true}
	return r.Define(&schema.Resource{
		Description: "Adds a Kubernetes cluster to the controller as a cloud, together with a credential for it. Destroying " +
			"it fails while the cloud has models. A plan detects that the cloud or its credential has been removed, but no " +
			"other change made outside Terraform.",

		CreateWithoutTimeout: r.Create(resourceKubernetesCloudCreate),
		ReadWithoutTimeout:   r.Read(resourceKubernetesCloudRead),
		UpdateWithoutTimeout: r.Update(resourceKubernetesCloudUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceKubernetesCloudDelete),
		Importer:             r.Importer(resourceKubernetesCloudImport),

		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planKubernetesCloud, recordNewCloud},
			OnReplace: recordReplacedCloud,
			Check:     checkKubernetesCloud,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.CloudName),
				Description:      "The cloud's name. A change replaces the resource.",
			},
			"kubernetes_config": {
				Type:      schema.TypeString,
				Optional:  true,
				Sensitive: true,
				Description: "The content of a kubeconfig file, whose current context is used. It is required to add the " +
					"cloud. A change updates the cloud and its credential in place; through JAAS, only the credential can " +
					"change. If it is unset when the cloud is destroyed, the provider cannot remove its service account from " +
					"the cluster, and warns about that.",
			},
			"skip_service_account_creation": {
				Type:     schema.TypeBool,
				Optional: true,
				Description: "If true, Juju uses the kubeconfig's own user. By default, the provider connects to the cluster " +
					"and creates a service account with full rights for Juju, which it removes when the cloud is destroyed. " +
					"It never removes a service account that another program created.",
			},
			"storage_class_name": {
				Type:     schema.TypeString,
				Optional: true,
				Description: "The storage class for the workloads and operators of new models. If it is not set, Juju does " +
					"not choose one.",
			},
			"parent_cloud_name": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The cloud that hosts the cluster." + forJAAS,
			},
			"parent_cloud_region": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The region that hosts the cluster." + forJAAS,
			},
			"credential": {
				Type:        schema.TypeString,
				Computed:    true,
				Description: "The name of the cloud's credential. Use it as the `credential` of a `juju_model`.",
			},
		},
	})
}

func resourceKubernetesCloudCreate(ctx context.Context, op *lifecycle.Operation) error {
	cloud, err := kubernetesCloud(op)
	if err != nil {
		return err
	}
	added, err := op.Meta.Controller.AddKubernetesCloud(ctx, cloud)
	if added {
		op.SetID(cloud.ID())
	}
	if err == nil {
		op.Set("credential", cloud.Credential)
	}
	return err
}

func resourceKubernetesCloudRead(ctx context.Context, op *lifecycle.Operation) error {
	cloud, err := op.Meta.Controller.Cloud(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	if cloud.Type != client.KubernetesCloudType {
		return fmt.Errorf("the cloud is of type %q, not a Kubernetes cloud; manage it with juju_cloud instead", cloud.Type)
	}
	own, err := op.Meta.Controller.CredentialNames(ctx, cloud.Name)
	if err != nil {
		return err
	}
	switch name := kubernetesCredentialName(op); {
	case slices.Contains(own, name):
		op.Set("credential", name)
	case op.Importing && len(own) > 0:
		return lifecycle.UnknownNameError("the cloud", "credential", name, own)
	default:
		op.Set("credential", nil)
	}
	return nil
}

func resourceKubernetesCloudUpdate() []lifecycle.Step {
	const parentIsFixed = "Juju accepts this value only when the cloud is added. To remove the cloud and add it again, apply " +
		"with -replace."
	return []lifecycle.Step{
		lifecycle.WarnOnChange("parent_cloud_name", parentIsFixed),
		lifecycle.WarnOnChange("parent_cloud_region", parentIsFixed),
		lifecycle.UpdateStep(updateKubernetesAccess, "kubernetes_config", "skip_service_account_creation", "credential"),
		lifecycle.UpdateStep(updateStorageClass, "storage_class_name"),
	}
}

func resourceKubernetesCloudDelete(ctx context.Context, op *lifecycle.Operation) error {
	cloud, _ := kubernetesCloud(op) // without a kubeconfig, the service account is reported as left over
	return warnOfLeftover(op, op.Meta.Controller.RemoveKubernetesCloud(ctx, cloud))
}

func resourceKubernetesCloudImport(_ context.Context, op *lifecycle.Operation, id string) error {
	name, credential, _ := strings.Cut(strings.TrimSpace(id), ":")
	if credential = cmp.Or(credential, name); canon.CloudName(name) != nil || canon.CredentialName(credential) != nil {
		return lifecycle.MalformedIDError(id, "CLOUD:CREDENTIAL")
	}
	op.SetID(name, credential)
	op.Set("name", name)
	return nil
}

// kubernetesCredentialName is in the ID even while the credential itself is missing.
func kubernetesCredentialName(op *lifecycle.Operation) string {
	_, name, _ := strings.Cut(op.GetString("id"), ":")
	return cmp.Or(name, op.GetString("name"))
}

func kubernetesCloud(op *lifecycle.Operation) (client.KubernetesCloud, error) {
	cloud := client.KubernetesCloud{
		Name: op.GetString("name"), Credential: kubernetesCredentialName(op),
		ServiceAccount: !op.NewState.At("skip_service_account_creation").AsBool(),
		ParentCloud:    op.GetString("parent_cloud_name"), ParentRegion: op.GetString("parent_cloud_region"),
		StorageClass: op.GetString("storage_class_name"),
	}
	err := errors.New("kubernetes_config must be set to add the cloud")
	if text := op.GetString("kubernetes_config"); text != "" {
		cloud.Config, err = kubernetes.ParseKubeconfig(text)
	}
	return cloud, lifecycle.AttributeError("kubernetes_config", err)
}

// planKubernetesCloud puts back a credential that has gone, if there is a kubeconfig to make it from.
func planKubernetesCloud(_ context.Context, op *lifecycle.Operation) error {
	if !op.PriorState.IsNull() && op.PriorState.At("credential").IsEmpty() && !op.Config.At("kubernetes_config").IsEmpty() {
		op.Set("credential", kubernetesCredentialName(op))
	}
	return nil
}

func checkKubernetesCloud(ctx context.Context, op *lifecycle.Operation) error {
	config := op.NewState.At("kubernetes_config")
	cloud, err := kubernetesCloud(op)
	isUsed := op.PriorState.IsNull() || !config.IsEmpty() && op.HasChange("kubernetes_config")
	if err != nil && isUsed && config.IsWhollyKnown() {
		return err
	}
	switch {
	case op.PriorState.IsNull():
		return errors.Join(checkParentCloud(ctx, op), checkCloudName(ctx, op, cloud.ID()))
	case isUsed && config.IsWhollyKnown():
		return lifecycle.AttributeError("kubernetes_config", op.Meta.Controller.CheckKubernetesUpdate(ctx, cloud))
	}
	return nil
}

func checkParentCloud(ctx context.Context, op *lifecycle.Operation) error {
	if !op.Config.At("parent_cloud_name").IsEmpty() {
		return nil
	}
	err := op.Meta.Controller.Require(ctx, transport.CloudsWithoutParent)
	if transport.Is(err, transport.NotSupported) {
		return lifecycle.AttributeError("parent_cloud_name", fmt.Errorf("%w; set parent_cloud_name and parent_cloud_region", err))
	}
	return err
}

func updateKubernetesAccess(ctx context.Context, op *lifecycle.Operation) error {
	if op.NewState.At("kubernetes_config").IsEmpty() {
		if op.HasChange("skip_service_account_creation") {
			op.AddWarning("skip_service_account_creation", "The credential of "+op.Subject()+" stays as it is",
				"The change to skip_service_account_creation needs a new credential, which the provider can create only if "+
					"kubernetes_config is set.")
		}
		return nil
	}
	cloud, err := kubernetesCloud(op)
	if err != nil {
		return err
	}
	return warnOfLeftover(op, op.Meta.Controller.UpdateKubernetesCloud(ctx, cloud))
}

func updateStorageClass(ctx context.Context, op *lifecycle.Operation) error {
	return op.Meta.Controller.SetStorageClass(ctx, op.GetString("name"), op.GetString("storage_class_name"))
}

func warnOfLeftover(op *lifecycle.Operation, err error) error {
	if _, ok := errors.AsType[*client.LeftoverError](err); ok {
		op.AddWarning("", "Could not remove the service account of "+op.Subject(), lifecycle.FormatDetail(err))
		return nil
	}
	return err
}
