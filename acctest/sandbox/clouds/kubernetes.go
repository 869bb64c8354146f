package clouds

import (
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/caas"
	"github.com/juju/juju/core/assumes"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/environs"
	"github.com/juju/juju/environs/context"
	"github.com/juju/juju/storage"
	"github.com/juju/version/v2"
)

var kubernetesVersion = version.MustParse("1.32.0")

// kubernetesProvider is the real provider, except that it opens no cluster.
type kubernetesProvider struct {
	caas.ContainerEnvironProvider
	schemaSource
}

func (p kubernetesProvider) Open(args environs.OpenParams) (caas.Broker, error) {
	return kubernetesModel{emptyModel: emptyModel{args.Config}, ProviderRegistry: kubernetesStorage, provider: p}, nil
}

// agentsOnlyBroker is to Kubernetes what agentsOnlyEnviron is to machines.
type agentsOnlyBroker struct{ caas.Broker }

type kubernetesModel struct {
	agentsOnlyBroker
	emptyModel
	storage.ProviderRegistry
	provider kubernetesProvider
}

func (m kubernetesModel) Provider() caas.ContainerEnvironProvider { return m.provider }
func (kubernetesModel) APIVersion() (string, error)               { return kubernetesVersion.String(), nil }
func (kubernetesModel) Version() (*version.Number, error)         { return &kubernetesVersion, nil }
func (kubernetesModel) CheckCloudCredentials() error              { return nil }
func (kubernetesModel) ValidateStorageClass(map[string]any) error { return nil }

// SupportedFeatures is what a charm's "assumes" is checked against.
func (kubernetesModel) SupportedFeatures() (features assumes.FeatureSet, _ error) {
	features.Add(assumes.K8sAPIFeature(kubernetesVersion))
	return features, nil
}

func (kubernetesModel) ConstraintsValidator(context.ProviderCallContext) (constraints.Validator, error) {
	validator := constraints.NewValidator()
	validator.RegisterUnsupported([]string{
		constraints.Cores, constraints.VirtType, constraints.Container, constraints.InstanceType,
		constraints.Spaces, constraints.AllocatePublicIP, constraints.ImageID,
	})
	return validator, nil
}

func (m kubernetesModel) PrecheckInstance(ctx context.ProviderCallContext, args environs.PrecheckInstanceParams) error {
	validator, err := m.ConstraintsValidator(ctx)
	if err != nil {
		return err
	}
	unsupported, err := validator.Validate(args.Constraints)
	switch {
	case err != nil:
		return err
	case len(unsupported) > 0:
		return errors.NotSupportedf("constraints %v", strings.Join(unsupported, ","))
	case args.Placement != "":
		return errors.NotValidf("placement directive %q", args.Placement)
	}
	return nil
}
