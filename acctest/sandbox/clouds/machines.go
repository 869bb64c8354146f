package clouds

import (
	stdcontext "context"
	"fmt"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/core/arch"
	"github.com/juju/juju/core/constraints"
	"github.com/juju/juju/core/instance"
	"github.com/juju/juju/core/network"
	"github.com/juju/juju/environs"
	"github.com/juju/juju/environs/config"
	"github.com/juju/juju/environs/context"
	"github.com/juju/juju/environs/instances"
	"github.com/juju/juju/storage"
	"github.com/juju/schema"
	"gopkg.in/juju/environschema.v1"

	"terraform-provider-juju/acctest/sandbox/control"
)

// machineProvider opens clouds that behave as LXD does.
type machineProvider struct {
	environs.EnvironProvider
	credentials map[cloud.AuthType]cloud.CredentialSchema
}

type schemaSource interface {
	config.ConfigSchemaSource
	environs.ProviderSchema
}

func (p machineProvider) CredentialSchemas() map[cloud.AuthType]cloud.CredentialSchema {
	return p.credentials
}

func (p machineProvider) Schema() environschema.Fields {
	return p.EnvironProvider.(environs.ProviderSchema).Schema()
}

func (p machineProvider) ConfigSchema() schema.Fields {
	if source, ok := p.EnvironProvider.(schemaSource); ok {
		return source.ConfigSchema()
	}
	return nil
}

func (p machineProvider) ConfigDefaults() schema.Defaults {
	if source, ok := p.EnvironProvider.(schemaSource); ok {
		return source.ConfigDefaults()
	}
	return nil
}

func (machineProvider) PrepareConfig(args environs.PrepareConfigParams) (*config.Config, error) {
	if _, set := args.Config.StorageDefaultFilesystemSource(); set {
		return args.Config, nil
	}
	return args.Config.Apply(map[string]any{config.StorageDefaultFilesystemSourceKey: lxdType})
}

func (p machineProvider) Open(_ stdcontext.Context, args environs.OpenParams) (environs.Environ, error) {
	return machineModel{emptyModel: emptyModel{args.Config}, ProviderRegistry: lxdStorage, provider: p}, nil
}

// agentsOnlyEnviron supplies the methods that only Juju's agents call. It holds
// them one level down, so that those of the stand-ins come first.
type agentsOnlyEnviron struct{ environs.NetworkingEnviron }

type machineModel struct {
	agentsOnlyEnviron
	emptyModel
	storage.ProviderRegistry
	provider machineProvider
}

func (m machineModel) Provider() environs.EnvironProvider { return m.provider }

func (machineModel) AllInstances(context.ProviderCallContext) ([]instances.Instance, error) {
	return nil, nil
}

func (machineModel) PrecheckInstance(_ context.ProviderCallContext, args environs.PrecheckInstanceParams) error {
	if args.Placement != "" && !strings.HasPrefix(args.Placement, "zone=") {
		return fmt.Errorf("unknown placement directive: %v", args.Placement)
	}
	return nil
}

func (machineModel) ConstraintsValidator(context.ProviderCallContext) (constraints.Validator, error) {
	validator := constraints.NewValidator()
	validator.RegisterUnsupported([]string{
		constraints.CpuPower, constraints.Tags, constraints.Container, constraints.AllocatePublicIP, constraints.ImageID,
	})
	validator.RegisterVocabulary(constraints.VirtType, []string{"", instance.VirtTypeContainer, instance.VirtTypeMachine})
	validator.RegisterVocabulary(constraints.Arch, []string{arch.AMD64, arch.ARM64})
	return validator, nil
}

func (machineModel) SupportsSpaces(context.ProviderCallContext) (bool, error) { return true, nil }

func (machineModel) SupportsSpaceDiscovery(context.ProviderCallContext) (bool, error) {
	return false, nil
}

func (machineModel) SupportsContainerAddresses(context.ProviderCallContext) (bool, error) {
	return false, nil
}

func (machineModel) SuperSubnets(context.ProviderCallContext) ([]string, error) {
	return nil, errors.NotSupportedf("super subnets")
}

func (machineModel) ProviderSpaceInfo(context.ProviderCallContext, *network.SpaceInfo) (*environs.ProviderSpaceInfo, error) {
	return nil, errors.NotSupportedf("provider space info")
}

func (machineModel) Subnets(context.ProviderCallContext, instance.Id, []network.Id) ([]network.SubnetInfo, error) {
	var subnets []network.SubnetInfo
	for i, cidr := range control.Subnets {
		subnets = append(subnets, network.SubnetInfo{
			CIDR:              cidr,
			ProviderId:        network.Id(fmt.Sprintf("subnet-lxdbr%d-%s", i, cidr)),
			ProviderNetworkId: network.Id(fmt.Sprintf("net-lxdbr%d", i)),
		})
	}
	return subnets, nil
}
