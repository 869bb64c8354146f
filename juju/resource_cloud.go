package juju

import (
	"context"
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/localfile"
	"terraform-provider-juju/juju/client/transport"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// unremovableCloudSettings are those that Juju can set and change, but never unset.
var unremovableCloudSettings = []string{"identity_endpoint", "storage_endpoint", "ca_certificates"}

func resourceCloud() shim.Resource {
	const unremovable = " Juju cannot unset it, so removing it from the configuration replaces the cloud. If the cloud was " +
		"imported, the value is kept instead."
	r := &lifecycle.Resource{
		Kind: "cloud", Name: lifecycle.NameFrom("name"), UniqueName: true,
		ProtocolAttributes: []shim.ProtocolAttribute{cloudRegions},
	}
	return r.Define(&schema.Resource{
		Description: "Adds a machine cloud to the controller. Destroying it also removes every user's credentials for the " +
			"cloud, and fails while the cloud has models. If the provider's user loses access to the cloud, it is treated as " +
			"deleted, because Juju reports both cases in the same way.",

		CreateWithoutTimeout: r.Create(resourceCloudCreate),
		ReadWithoutTimeout:   r.Read(resourceCloudRead),
		UpdateWithoutTimeout: r.Update(resourceCloudUpdate()),
		DeleteWithoutTimeout: r.Delete(resourceCloudDelete),
		Importer:             r.Importer(resourceCloudImport),

		ValidateRawResourceConfigFuncs: r.Validate(validateCloud),
		CustomizeDiff: r.CustomizeDiff(lifecycle.Diff{
			Plan:      []lifecycle.Func{planCloud, recordNewCloud},
			OnReplace: recordReplacedCloud,
			Check:     checkCloud,
		}),

		Schema: map[string]*schema.Schema{
			"name": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateWith(canon.CloudName),
				Description:      "The cloud's name. A change replaces the resource.",
			},
			"type": {
				Type:             schema.TypeString,
				Required:         true,
				ForceNew:         true,
				ValidateDiagFunc: lifecycle.ValidateNotEmpty,
				Description:      "The cloud's type, such as `lxd`, `maas` or `openstack`. A change replaces the resource.",
			},
			"auth_types": {
				Type:        schema.TypeSet,
				Required:    true,
				Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: lifecycle.ValidateNotEmpty},
				Description: "The authentication types that the cloud accepts, such as `userpass` or `oauth1`.",
			},
			"endpoint": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The address of the cloud's API.",
			},
			"identity_endpoint": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The address of the cloud's identity service." + unremovable,
			},
			"storage_endpoint": {
				Type:        schema.TypeString,
				Optional:    true,
				Description: "The address of the cloud's storage service." + unremovable,
			},
			"ca_certificates": {
				Type:        schema.TypeSet,
				Optional:    true,
				Sensitive:   true,
				Elem:        &schema.Schema{Type: schema.TypeString},
				Description: "The CA certificates with which to verify the cloud's API, each as PEM text." + unremovable,
			},
		},
	})
}

func resourceCloudCreate(ctx context.Context, op *lifecycle.Operation) error {
	return op.SetIDIfMayExist(op.Meta.Controller.AddCloud(ctx, plannedCloud(op)), op.GetString("name"))
}

func resourceCloudRead(ctx context.Context, op *lifecycle.Operation) error {
	cloud, err := op.Meta.Controller.Cloud(ctx, op.GetString("name"))
	if err != nil {
		return err
	}
	op.SetID(cloud.Name)
	op.Set("type", cloud.Type)
	op.Set("auth_types", cloud.AuthTypes)
	op.Set("endpoint", cloud.Endpoints.API)
	readRegions(op, cloud.Regions)
	// Juju cannot unset these settings, so storing one that is not configured would plan a replacement.
	if op.Manages("identity_endpoint") {
		op.Set("identity_endpoint", cloud.Endpoints.Identity)
	}
	if op.Manages("storage_endpoint") {
		op.Set("storage_endpoint", cloud.Endpoints.Storage)
	}
	if op.Manages("ca_certificates") && !slices.Equal(trimmedSet(cloud.CACertificates), trimmedSet(certificatesOf(op.NewState))) {
		op.Set("ca_certificates", cloud.CACertificates)
	}
	return nil
}

func resourceCloudUpdate() []lifecycle.Step {
	return []lifecycle.Step{lifecycle.UpdateStep(updateCloud, cloudSettings...)}
}

// cloudSettings are the attributes that change in place.
var cloudSettings = []string{"auth_types", "endpoint", "regions", "identity_endpoint", "storage_endpoint", "ca_certificates"}

func resourceCloudDelete(ctx context.Context, op *lifecycle.Operation) error {
	return op.Meta.Controller.RemoveCloud(ctx, op.GetString("name"))
}

func resourceCloudImport(_ context.Context, op *lifecycle.Operation, id string) error {
	if id = strings.TrimSpace(id); canon.CloudName(id) != nil {
		return lifecycle.MalformedIDError(id, "NAME")
	}
	op.Set("name", id)
	return nil
}

func checkCloud(ctx context.Context, op *lifecycle.Operation) error {
	switch {
	case op.PriorState.IsNull():
		return errors.Join(op.Meta.Controller.Require(ctx, transport.CloudsWithoutParent), checkCloudName(ctx, op, op.GetString("name")))
	case op.NewState.IsWhollyKnown() && op.HasChange(cloudSettings...):
		return op.Meta.Controller.Require(ctx, transport.ChangeClouds)
	}
	return nil
}

// certificatesOf drops the byte-order mark that file() passes on.
func certificatesOf(object shim.Value) []string {
	certificates := object.At("ca_certificates").Strings()
	for i, written := range certificates {
		certificates[i] = strings.TrimPrefix(written, "\ufeff")
	}
	return certificates
}

func validateCloud(op *lifecycle.Operation) error {
	faults := []error{lifecycle.AttributeError("regions", validateRegions(op.Config.At("regions")))}
	if types := op.Config.At("auth_types"); types.IsEmpty() && !types.IsNull() {
		faults = append(faults, lifecycle.AttributeError("auth_types",
			errors.New(`a cloud needs at least one auth type; for a cloud that needs no credential, use "empty"`)))
	}
	for _, certificate := range certificatesOf(op.Config) {
		if err := localfile.Small.CheckText(certificate); err != nil {
			faults = append(faults, lifecycle.AttributeError("ca_certificates", err))
			break
		}
		if !x509.NewCertPool().AppendCertsFromPEM([]byte(certificate)) {
			faults = append(faults,
				lifecycle.AttributeError("ca_certificates", errors.New("each entry must be the PEM text of an X.509 certificate")))
			break
		}
	}
	return errors.Join(faults...)
}

func planCloud(_ context.Context, op *lifecycle.Operation) error {
	planRegions(op)
	for _, path := range unremovableCloudSettings {
		switch {
		case !op.Config.At(path).IsEmpty() || op.PriorState.At(path).IsEmpty():
		case op.Imported(): // generated config leaves the sensitive certificates out
			op.UsePrior(path)
		default:
			op.ForceNew(path)
		}
	}
	return nil
}

// recordNewCloud records that a cloud is being created. If the state has credentials for a cloud of that name, they belong to
// one that is gone, and must be created again.
func recordNewCloud(_ context.Context, op *lifecycle.Operation) error {
	if op.PriorState.IsNull() {
		op.Meta.Planned.ReplacedClouds.Add(op.GetString("name"))
	}
	return nil
}

func recordReplacedCloud(_ context.Context, op *lifecycle.Operation, stored shim.Value) {
	op.Meta.Planned.ReplacedClouds.Add(stored.At("name").AsString())
	op.AddWarning("", "The plan replaces "+op.Subject(),
		"Replacing a cloud also removes every user's credentials for it, their access to it, and its model defaults. Juju "+
			"refuses to remove a cloud that still has models.")
}

func checkCloudName(ctx context.Context, op *lifecycle.Operation, id string) error {
	if !op.PriorState.IsNull() || !op.NewState.At("name").IsWhollyKnown() {
		return nil
	}
	_, err := op.Meta.Controller.Cloud(ctx, op.GetString("name"))
	if err == nil {
		op.WarnAlreadyExists(id)
	}
	return err
}

func plannedCloud(op *lifecycle.Operation) client.Cloud {
	return client.Cloud{
		Name: op.GetString("name"), Type: op.GetString("type"), AuthTypes: op.NewState.At("auth_types").Strings(),
		Endpoints: client.CloudEndpoints{
			API: op.GetString("endpoint"), Identity: op.GetString("identity_endpoint"), Storage: op.GetString("storage_endpoint"),
		},
		Regions: regionsOf(op.NewState.At("regions")), CACertificates: certificatesOf(op.NewState),
	}
}

func updateCloud(ctx context.Context, op *lifecycle.Operation) error {
	return op.Meta.Controller.UpdateCloud(ctx, plannedCloud(op))
}

func trimmedSet(texts []string) []string {
	trimmed := make([]string, len(texts))
	for i, text := range texts {
		trimmed[i] = strings.TrimSpace(text)
	}
	slices.Sort(trimmed)
	return slices.Compact(trimmed)
}
