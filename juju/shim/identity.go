package shim

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// An identity here is a copy of one attribute. Each response takes it from the state that goes with it, and the stored
// one is never read. So it may be missing or out of date, and follows an ID that changes. The SDK is not told of it,
// since the SDK fails a call whose identity is missing or has changed.

func (s *server) GetResourceIdentitySchemas(context.Context,
	*tfprotov5.GetResourceIdentitySchemasRequest) (*tfprotov5.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*tfprotov5.ResourceIdentitySchema{}
	for name, resourceType := range s.resources {
		if attribute := resourceType().identityAttribute; attribute != "" {
			schemas[name] = &tfprotov5.ResourceIdentitySchema{IdentityAttributes: []*tfprotov5.ResourceIdentitySchemaAttribute{{
				Name: attribute, Type: tftypes.String, RequiredForImport: true,
				Description: "The resource's `" + attribute + "`, or any other ID that `terraform import` accepts for it.",
			}}}
		}
	}
	return &tfprotov5.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (t *resourceType) identityType() cty.Type {
	return cty.Object(map[string]cty.Type{t.identityAttribute: cty.String})
}

// identityOf is nil for a type that has no identity, and for an object that is gone or whose identity is not known yet.
func (c *codec) identityOf(object Value) *tfprotov5.ResourceIdentityData {
	if c.identityAttribute == "" {
		return nil
	}
	return c.identity(object.At(c.identityAttribute).AsString())
}

func (c *codec) identity(text string) *tfprotov5.ResourceIdentityData {
	if text == "" {
		return nil
	}
	ty := c.identityType()
	return &tfprotov5.ResourceIdentityData{IdentityData: c.encode(encode(Object{c.identityAttribute: text}, ty), ty)}
}

// importID is what an import block gives, as its `id` or in its `identity`.
func (c *codec) importID(req *tfprotov5.ImportResourceStateRequest) string {
	if req.Identity == nil || c.identityAttribute == "" {
		return req.ID
	}
	return Value{c.decode(req.Identity.IdentityData, c.identityType())}.At(c.identityAttribute).AsString()
}
