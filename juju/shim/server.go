// Package shim wraps SDK v2's protocol 5 server to say what the SDK cannot:
// attributes of richer types, warnings and nested unknowns in a plan, the
// difference between null and empty, and which stored object a plan replaces.
//
// The SDK still owns the schema, validation, diffs and the calls to each
// resource. Every such call finds an Exchange in its context, and writes its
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

// Extras lists the extra attributes of the provider block and of each resource.
type Extras struct {
	Provider  []Extra
	Resources map[string][]Extra
}

type server struct {
	*schema.GRPCProviderServer
	extras                 Extras
	provider               *resourceType
	resources, dataSources map[string]func() *resourceType
	// refreshesApart is true for a Terraform that refreshes in a pass of its own. That
	// pass plans new objects but no stored one, so the lack of a plan says nothing of a taint.
	refreshesApart bool
}

// NewServer serves an SDK provider with its extras.
func NewServer(provider *schema.Provider, extras Extras) tfprotov5.ProviderServer {
	return &server{
		GRPCProviderServer: schema.NewGRPCProviderServer(provider),
		extras:             extras,
		provider:           newResourceType(schema.InternalMap(provider.Schema).CoreConfigSchema().ImpliedType(), nil, extras.Provider),
		resources:          typesOf(provider.ResourcesMap, extras.Resources),
		dataSources:        typesOf(provider.DataSourcesMap, nil),
	}
}

func typesOf(resources map[string]*schema.Resource, extras map[string][]Extra) map[string]func() *resourceType {
	types := map[string]func() *resourceType{}
	for name, resource := range resources {
		types[name] = sync.OnceValue(func() *resourceType {
			core := resource.CoreConfigSchema()
			blocks := map[string]bool{}
			for block := range core.BlockTypes {
				if core.ImpliedType().AttributeType(block).IsCollectionType() {
					blocks[block] = true
				}
			}
			kind := newResourceType(core.ImpliedType(), blocks, extras[name])
			for attribute, details := range core.Attributes {
				if details.Computed && !details.Optional {
					kind.readOnly = append(kind.readOnly, attribute)
				}
			}
			return kind
		})
	}
	return types
}

// begin starts on a request about a resource or a data source.
func begin(types map[string]func() *resourceType, name string) (*codec, *Exchange, error) {
	kind, ok := types[name]
	if !ok {
		return nil, nil, fmt.Errorf("this provider has no type %q", name)
	}
	return &codec{resourceType: kind()}, kind().exchange(), nil
}

func (s *server) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.GRPCProviderServer.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	addExtras(resp.Provider.Block, s.extras.Provider)
	for name, extras := range s.extras.Resources {
		addExtras(resp.ResourceSchemas[name].Block, extras)
	}
	return resp, nil
}

func addExtras(block *tfprotov5.SchemaBlock, extras []Extra) {
	for _, extra := range extras {
		block.Attributes = append(block.Attributes, extra.attribute())
	}
	slices.SortFunc(block.Attributes, func(a, b *tfprotov5.SchemaAttribute) int { return strings.Compare(a.Name, b.Name) })
}

func (s *server) PrepareProviderConfig(ctx context.Context, req *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	c, x := &codec{resourceType: s.provider}, s.provider.exchange()
	x.Config = c.receive(&req.Config)
	resp, err := s.GRPCProviderServer.PrepareProviderConfig(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.PreparedConfig = c.send(x.Config)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) ConfigureProvider(ctx context.Context, req *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	c, x := &codec{resourceType: s.provider}, s.provider.exchange()
	x.Config = c.receive(&req.Config)
	s.refreshesApart = strings.HasPrefix(req.TerraformVersion, "0.12.") || strings.HasPrefix(req.TerraformVersion, "0.13.")
	resp, err := s.GRPCProviderServer.ConfigureProvider(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) ValidateResourceTypeConfig(ctx context.Context, req *tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	c, x, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.Config = c.receive(&req.Config)
	x.State = x.Config
	for _, extra := range c.extras {
		allowed := req.ClientCapabilities != nil && req.ClientCapabilities.WriteOnlyAttributesAllowed
		if extra.WriteOnly && !allowed && !x.Config.At(extra.Name).Null() {
			x.Fail(extra.Name, "Write-only attribute not allowed", extra.Name+" needs Terraform or OpenTofu 1.11 or later.")
		}
	}
	resp, err := s.GRPCProviderServer.ValidateResourceTypeConfig(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}

func (s *server) ReadDataSource(ctx context.Context, req *tfprotov5.ReadDataSourceRequest) (*tfprotov5.ReadDataSourceResponse, error) {
	c, x, err := begin(s.dataSources, req.TypeName)
	if err != nil {
		return nil, err
	}
	x.Config = c.receive(&req.Config)
	x.State = x.Config
	resp, err := s.GRPCProviderServer.ReadDataSource(x.in(ctx), req)
	if err != nil {
		return nil, err
	}
	resp.State = c.send(x.State)
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, x)
	return resp, nil
}
