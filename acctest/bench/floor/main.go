// Command floor is a provider that has our schema and does nothing. What a command takes with it is Terraform's own time.
//
// It imports none of our provider's code, so that our start-up and the size of our binary count against us and not as the floor.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func main() {
	schemas, err := readSchemas(os.Getenv("FLOOR_SCHEMA"))
	if err == nil {
		err = tf5server.Serve("juju/juju", func() tfprotov5.ProviderServer { return server{schemas: schemas} })
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "The floor's provider failed:", err)
		os.Exit(1)
	}
}

// server answers the calls of an apply, a plan and a destroy.
type server struct {
	tfprotov5.ProviderServer
	schemas *tfprotov5.GetProviderSchemaResponse
}

func (s server) GetProviderSchema(context.Context, *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	return s.schemas, nil
}

func (server) GetResourceIdentitySchemas(context.Context,
	*tfprotov5.GetResourceIdentitySchemasRequest) (*tfprotov5.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov5.GetResourceIdentitySchemasResponse{}, nil
}

func (server) PrepareProviderConfig(_ context.Context, req *tfprotov5.PrepareProviderConfigRequest) (*tfprotov5.PrepareProviderConfigResponse, error) {
	return &tfprotov5.PrepareProviderConfigResponse{PreparedConfig: req.Config}, nil
}

func (server) ConfigureProvider(context.Context, *tfprotov5.ConfigureProviderRequest) (*tfprotov5.ConfigureProviderResponse, error) {
	return &tfprotov5.ConfigureProviderResponse{}, nil
}

func (server) StopProvider(context.Context, *tfprotov5.StopProviderRequest) (*tfprotov5.StopProviderResponse, error) {
	return &tfprotov5.StopProviderResponse{}, nil
}

func (server) ValidateResourceTypeConfig(context.Context,
	*tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	return &tfprotov5.ValidateResourceTypeConfigResponse{}, nil
}

func (server) ValidateDataSourceConfig(context.Context, *tfprotov5.ValidateDataSourceConfigRequest) (*tfprotov5.ValidateDataSourceConfigResponse, error) {
	return &tfprotov5.ValidateDataSourceConfigResponse{}, nil
}

func (server) UpgradeResourceState(_ context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	return &tfprotov5.UpgradeResourceStateResponse{UpgradedState: &tfprotov5.DynamicValue{JSON: req.RawState.JSON}}, nil
}

func (server) ReadResource(_ context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	return &tfprotov5.ReadResourceResponse{NewState: req.CurrentState}, nil
}

func (server) ImportResourceState(_ context.Context, req *tfprotov5.ImportResourceStateRequest) (*tfprotov5.ImportResourceStateResponse, error) {
	return nil, fmt.Errorf("the floor's provider cannot import a %s", req.TypeName)
}

// PlanResourceChange leaves a new object's computed attributes unknown, as a real provider does.
func (s server) PlanResourceChange(_ context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	planned := req.ProposedNewState
	isNew, err := req.PriorState.IsNull()
	if err == nil && isNew {
		planned, err = setComputed(s.schemas.ResourceSchemas[req.TypeName], planned, unknown)
	}
	return &tfprotov5.PlanResourceChangeResponse{PlannedState: planned, UnsafeToUseLegacyTypeSystem: true}, err
}

func (s server) ApplyResourceChange(_ context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	state, err := setComputed(s.schemas.ResourceSchemas[req.TypeName], req.PlannedState, placeholder)
	return &tfprotov5.ApplyResourceChangeResponse{NewState: state, UnsafeToUseLegacyTypeSystem: true}, err
}

func (s server) ReadDataSource(_ context.Context, req *tfprotov5.ReadDataSourceRequest) (*tfprotov5.ReadDataSourceResponse, error) {
	state, err := setComputed(s.schemas.DataSourceSchemas[req.TypeName], req.Config, placeholder)
	return &tfprotov5.ReadDataSourceResponse{State: state}, err
}

// setComputed gives a value to each computed attribute that has none, in the object and in its blocks.
func setComputed(schema *tfprotov5.Schema, encoded *tfprotov5.DynamicValue, valueOf func(tftypes.Type) tftypes.Value) (*tfprotov5.DynamicValue, error) {
	ty := schema.ValueType()
	object, err := encoded.Unmarshal(ty)
	if err != nil {
		return nil, err
	}
	object, err = tftypes.Transform(object, func(path *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if (value.IsNull() || !value.IsKnown()) && isComputed(schema.Block, path.Steps()) {
			return valueOf(value.Type()), nil
		}
		return value, nil
	})
	if err != nil {
		return nil, err
	}
	result, err := tfprotov5.NewDynamicValue(ty, object)
	return &result, err
}

func unknown(ty tftypes.Type) tftypes.Value { return tftypes.NewValue(ty, tftypes.UnknownValue) }

// placeholder is a value that a configuration can pass on to another resource.
func placeholder(ty tftypes.Type) tftypes.Value {
	switch {
	case ty.Is(tftypes.String):
		return tftypes.NewValue(ty, "floor")
	case ty.Is(tftypes.Number):
		return tftypes.NewValue(ty, 0)
	case ty.Is(tftypes.Bool):
		return tftypes.NewValue(ty, false)
	case ty.Is(tftypes.List{}), ty.Is(tftypes.Set{}):
		return tftypes.NewValue(ty, []tftypes.Value{})
	case ty.Is(tftypes.Map{}):
		return tftypes.NewValue(ty, map[string]tftypes.Value{})
	}
	return tftypes.NewValue(ty, nil)
}
