package shim

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// generatingKey tells the Read that follows an import that Terraform will generate configuration from its result.
const generatingKey PrivateKey[bool] = "generating"

func (s *server) ImportResourceState(ctx context.Context,
	req *tfprotov5.ImportResourceStateRequest) (*tfprotov5.ImportResourceStateResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	id := c.importID(req)
	if id == "" { // the SDK would blame the provider
		r.AddError("", "Cannot import "+req.TypeName, "The import ID or identity is empty. Give the ID of the object to import.")
		return &tfprotov5.ImportResourceStateResponse{Diagnostics: c.diagnostics(nil, r)}, nil
	}
	generatingKey.Set(r, s.generatesFromState)
	return s.importState(ctx, c, r, id)
}

// importState also leaves the imported object in r.NewState.
func (s *server) importState(ctx context.Context, c *codec, r *Request, id string) (*tfprotov5.ImportResourceStateResponse, error) {
	r.NewState = c.empty()
	resp, err := s.GRPCProviderServer.ImportResourceState(r.in(ctx), &tfprotov5.ImportResourceStateRequest{TypeName: r.TypeName, ID: id})
	if err != nil {
		return nil, err
	}
	for _, imported := range resp.ImportedResources {
		imported.State, imported.Private = c.send(r.NewState), r.Private.mergeInto(imported.Private)
		imported.Identity = c.identityOf(r.NewState)
	}
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

// GenerateResourceConfig is asked for by Terraform 1.14 and later.
func (s *server) GenerateResourceConfig(ctx context.Context,
	req *tfprotov5.GenerateResourceConfigRequest) (*tfprotov5.GenerateResourceConfigResponse, error) {
	c, r, err := begin(s.resources, req.TypeName)
	if err != nil {
		return nil, err
	}
	state := c.receive(&req.State)
	resp, err := s.GRPCProviderServer.GenerateResourceConfig(ctx, req)
	if err != nil {
		return nil, err
	}
	// The SDK removes read-only attributes from the configuration, but misses those that hold objects.
	resp.Config = c.send(c.fromSDK(resp.Config, state).without(c.readOnly).without(c.notGenerated))
	resp.Diagnostics = c.diagnostics(resp.Diagnostics, r)
	return resp, nil
}

// without returns a copy of an object that is null at the paths.
func (v Value) without(paths []string) Value {
	for _, path := range paths {
		v = Value{with(v.raw, path, encode(nil, v.At(path).raw.Type()))}
	}
	return v
}
