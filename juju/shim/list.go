package shim

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"golang.org/x/sync/errgroup"
)

// List is the list resource of a type that has an identity, for `terraform query`.
type List struct {
	Description string
	Attributes  []ListAttribute
	// Find gets the `config` block as the Config of its Request, and reports errors there.
	Find func(ctx context.Context, meta any) []ListResult
}

// ListAttribute is a string in the `config` block of a list. An empty one counts as unset.
type ListAttribute struct {
	Name, Description string
	Required          bool
	// Validate may be nil. It sees only a value that is known and set, and returns the detail of an error, or "".
	Validate func(string) string
}

// ListResult is one object that a list has found.
type ListResult struct {
	DisplayName string
	// ID is the value of the identity. It must be what an import by that ID stores.
	ID string
}

// concurrentImports is Terraform's own default for operations at a time.
const concurrentImports = 10

func (l *List) schema() *tfprotov5.Schema {
	block := &tfprotov5.SchemaBlock{Description: l.Description, DescriptionKind: tfprotov5.StringKindMarkdown}
	for _, attribute := range l.Attributes {
		block.Attributes = append(block.Attributes, &tfprotov5.SchemaAttribute{
			Name: attribute.Name, Type: tftypes.String, Required: attribute.Required, Optional: !attribute.Required,
			Description: attribute.Description, DescriptionKind: tfprotov5.StringKindMarkdown,
		})
	}
	return &tfprotov5.Schema{Block: block}
}

// beginList starts on a request whose Config is that of a list, and whose NewState is an empty object of the listed type.
func (s *server) beginList(name string, config *tfprotov5.DynamicValue) (*codec, *Request, error) {
	c, r, err := begin(s.resources, name)
	if err != nil || c.list == nil {
		return nil, nil, fmt.Errorf("this provider has no list resource %q", name)
	}
	attributes := map[string]cty.Type{}
	for _, attribute := range c.list.Attributes {
		attributes[attribute.Name] = cty.String
	}
	r.Config, r.NewState = Value{c.decode(config, cty.Object(attributes))}, c.empty()
	return c, r, nil
}

func (s *server) ValidateListResourceConfig(_ context.Context,
	req *tfprotov5.ValidateListResourceConfigRequest) (*tfprotov5.ValidateListResourceConfigResponse, error) {
	c, r, err := s.beginList(req.TypeName, req.Config)
	if err != nil {
		return nil, err
	}
	for _, attribute := range c.list.Attributes {
		value, detail := r.Config.At(attribute.Name), ""
		if value.IsEmpty() && attribute.Required {
			detail = "The list's config block must set " + attribute.Name + "."
		} else if value.AsString() != "" && attribute.Validate != nil {
			detail = attribute.Validate(value.AsString())
		}
		if detail != "" {
			r.AddError(attribute.Name, "Invalid value for "+attribute.Name, detail)
		}
	}
	return &tfprotov5.ValidateListResourceConfigResponse{Diagnostics: c.diagnostics(nil, r)}, nil
}

func (s *server) ListResource(ctx context.Context, req *tfprotov5.ListResourceRequest) (*tfprotov5.ListResourceServerStream, error) {
	c, r, err := s.beginList(req.TypeName, req.Config)
	if err != nil {
		return nil, err
	}
	found := c.list.Find(r.in(ctx), s.meta())
	if req.Limit > 0 && int64(len(found)) > req.Limit {
		r.AddWarning("", "The list of "+req.TypeName+" is incomplete",
			fmt.Sprintf("There are %d results, and the list block's limit is %d. To see them all, raise limit.",
				len(found), req.Limit))
		found = found[:req.Limit]
	}
	results := make([]tfprotov5.ListResourceResult, len(found))
	for i, object := range found {
		results[i] = tfprotov5.ListResourceResult{DisplayName: object.DisplayName, Identity: c.identity(object.ID)}
	}
	if req.IncludeResource && !failed(r.diagnostics) {
		var group errgroup.Group
		group.SetLimit(concurrentImports)
		for i, object := range found {
			group.Go(func() error { return s.includeResource(ctx, req.TypeName, object.ID, &results[i]) })
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	// The list's own diagnostics go first, since Terraform stops reading at the limit.
	results = slices.Insert(results, 0, tfprotov5.ListResourceResult{Diagnostics: c.diagnostics(nil, r)})
	results = slices.DeleteFunc(results, func(result tfprotov5.ListResourceResult) bool {
		return result.Identity == nil && len(result.Diagnostics) == 0
	})
	return &tfprotov5.ListResourceServerStream{Results: slices.Values(results)}, nil
}

// includeResource completes a result with what an import would store. An object that has gone since is left without an identity.
func (s *server) includeResource(ctx context.Context, typeName, id string, result *tfprotov5.ListResourceResult) error {
	c, r, err := begin(s.resources, typeName)
	if err != nil {
		return err
	}
	r.Listing = true
	resp, err := s.importState(ctx, c, r, id)
	if err != nil {
		return err
	}
	// `terraform query -json` prints sensitive values like any others, and generated configuration has no use for them.
	result.Resource, result.Identity, result.Diagnostics = c.send(r.NewState.without(c.sensitive)), nil, resp.Diagnostics
	if idOf(r.NewState) != "" {
		result.Identity = c.identityOf(r.NewState)
	}
	return nil
}
