// Package shim wraps SDK v2's protocol 5 server to say what the SDK cannot:
// attributes of richer types, warnings and nested unknowns in a plan, the
// difference between null and empty, which stored object a plan replaces, an
// identity that may change, and list resources.
//
// The SDK still owns the schema, validation, diffs and the calls to each
// resource. Every such call finds a Request in its context, and writes its
// results there, because the SDK's flat state turns null into "" and {}.
package shim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Resource is an SDK resource, and what the SDK has no field for.
type Resource struct {
	*schema.Resource
	ProtocolAttributes []ProtocolAttribute
	// PlanDestroy, if set, is called when a plan destroys an object. The SDK calls no CustomizeDiff for that.
	PlanDestroy func(ctx context.Context, meta any)
	// Identity, if set, names the string attribute that is the resource's identity. The importer must take its value as an ID.
	Identity string
	List     *List
	// NotGenerated has the paths of optional, computed attributes that -generate-config-out is to leave out.
	NotGenerated []string
}

// Provider is an SDK provider without its resources, and what the SDK has no field for.
type Provider struct {
	*schema.Provider
	ProtocolAttributes     []ProtocolAttribute
	Resources, DataSources map[string]Resource
}

type server struct {
	*schema.GRPCProviderServer
	meta                   func() any
	provider               *resourceType
	resources, dataSources map[string]func() *resourceType
	// separateRefresh is true for Terraform 0.12 and 0.13, which refresh in a pass of their own. That
	// pass plans no stored object, so an object that gets no plan there need not be tainted.
	separateRefresh bool
	// generatesFromState is true in a plan that generates configuration without asking the provider, from what an import stores.
	generatesFromState bool
}

// NewServer registers the resources and data sources with the SDK provider, and serves it.
func NewServer(p Provider) tfprotov5.ProviderServer {
	s := &server{GRPCProviderServer: schema.NewGRPCProviderServer(p.Provider), meta: p.Meta}
	s.provider = newResourceType(schema.InternalMap(p.Schema).CoreConfigSchema().ImpliedType(), nil, p.ProtocolAttributes)
	p.ResourcesMap, s.resources = register(p.Resources)
	p.DataSourcesMap, s.dataSources = register(p.DataSources)
	return s
}

// register works out each type on first use, since Terraform starts the provider several times for one command.
func register(resources map[string]Resource) (map[string]*schema.Resource, map[string]func() *resourceType) {
	sdk, types := map[string]*schema.Resource{}, map[string]func() *resourceType{}
	for name, resource := range resources {
		sdk[name], types[name] = resource.Resource, sync.OnceValue(resource.newType)
	}
	return sdk, types
}

func (r Resource) newType() *resourceType {
	core := r.CoreConfigSchema()
	t := newResourceType(core.ImpliedType(), map[string]bool{}, r.ProtocolAttributes)
	t.planDestroy, t.identityAttribute, t.list, t.notGenerated = r.PlanDestroy, r.Identity, r.List, r.NotGenerated
	for name := range core.BlockTypes {
		if t.sdkType.AttributeType(name).IsCollectionType() {
			t.blocks[name] = true
		}
	}
	for name, attribute := range core.Attributes {
		if attribute.Computed && !attribute.Optional {
			t.readOnly = append(t.readOnly, name)
		}
		if attribute.Sensitive {
			t.sensitive = append(t.sensitive, name)
		}
	}
	for _, attribute := range r.ProtocolAttributes {
		if attribute.Computed && !attribute.Optional {
			t.readOnly = append(t.readOnly, attribute.Name)
		}
		if attribute.Sensitive {
			t.sensitive = append(t.sensitive, attribute.Name)
		}
	}
	return t
}

// begin starts on a request about a resource or a data source.
func begin(types map[string]func() *resourceType, name string) (*codec, *Request, error) {
	kind, ok := types[name]
	if !ok {
		return nil, nil, fmt.Errorf("this provider has no type %q", name)
	}
	r := kind().newRequest()
	r.TypeName = name
	return &codec{resourceType: kind()}, r, nil
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.GRPCProviderServer.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.ServerCapabilities.PlanDestroy = true
	addProtocolAttributes(resp.Provider.Block, s.provider.protocolAttributes)
	for name, resourceType := range s.resources {
		addProtocolAttributes(resp.ResourceSchemas[name].Block, resourceType().protocolAttributes)
		if list := resourceType().list; list != nil {
			resp.ListResourceSchemas[name] = list.schema()
		}
	}
	for name, resourceType := range s.dataSources {
		addProtocolAttributes(resp.DataSourceSchemas[name].Block, resourceType().protocolAttributes)
	}
	return resp, nil
}

func (s *server) GetMetadata(ctx context.Context, req *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	resp, err := s.GRPCProviderServer.GetMetadata(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.ServerCapabilities.PlanDestroy = true
	for name, resourceType := range s.resources {
		if resourceType().list != nil {
			resp.ListResources = append(resp.ListResources, tfprotov5.ListResourceMetadata{TypeName: name})
		}
	}
	return resp, nil
}

func addProtocolAttributes(block *tfprotov5.SchemaBlock, protocolAttributes []ProtocolAttribute) {
	for _, attribute := range protocolAttributes {
		block.Attributes = append(block.Attributes, attribute.schema())
	}
	slices.SortFunc(block.Attributes, func(a, b *tfprotov5.SchemaAttribute) int { return strings.Compare(a.Name, b.Name) })
}

func (s *server) PrepareProviderConfig(ctx context.Context, req *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	c, r := &codec{resourceType: s.provider}, s.provider.newRequest()
	r.Config = c.receive(&req.Config)
	resp, err := s.GRPCProviderServer.PrepareProviderConfig(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.PreparedConfig = c.send(r.Config)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

func (s *server) ConfigureProvider(ctx context.Context, req *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	c, r := &codec{resourceType: s.provider}, s.provider.newRequest()
	r.Config = c.receive(&req.Config)
	s.separateRefresh = strings.HasPrefix(req.TerraformVersion, "0.12.") || strings.HasPrefix(req.TerraformVersion, "0.13.")
	s.generatesFromState = generatesFromState(req.TerraformVersion, terraformOptions()+environmentOptions())
	r.TerraformVersion = req.TerraformVersion
	resp, err := s.GRPCProviderServer.ConfigureProvider(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

func (s *server) ValidateResourceTypeConfig(ctx context.Context, req *tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	r.Config = c.receive(&req.Config)
	r.NewState = r.Config
	for _, attribute := range c.protocolAttributes {
		allowed := req.ClientCapabilities != nil && req.ClientCapabilities.WriteOnlyAttributesAllowed
		if attribute.WriteOnly && !allowed && r.Config.At(attribute.Name).present() {
			r.AddError(attribute.Name, "Write-only attribute not allowed",
				attribute.Name+" needs Terraform or OpenTofu 1.11 or later.")
		}
	}
	resp, err := s.GRPCProviderServer.ValidateResourceTypeConfig(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

func (s *server) ValidateDataSourceConfig(ctx context.Context, req *tfprotov5.ValidateDataSourceConfigRequest) (*tfprotov5.ValidateDataSourceConfigResponse, error) {
	c, _, err := begin(s.dataSources, req.TypeName)
	if err != nil {
		return nil, err
	}
	c.receive(&req.Config)
	return s.GRPCProviderServer.ValidateDataSourceConfig(ctx, req)
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov5.ReadDataSourceRequest) (*tfprotov5.ReadDataSourceResponse, error) {
	c, r, err := begin(s.dataSources, req.TypeName)
	if err != nil {
		return nil, err
	}
	r.Config = c.receive(&req.Config)
	r.NewState = r.Config
	resp, err := s.GRPCProviderServer.ReadDataSource(r.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.State = c.send(r.NewState)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}
