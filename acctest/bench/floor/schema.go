package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// jsonSchema is one schema as "terraform providers schema -json" prints it.
type jsonSchema struct {
	Version int64
	Block   jsonBlock
}

type jsonBlock struct {
	Attributes map[string]struct {
		Type                                    jsonType
		Required, Optional, Computed, Sensitive bool
	}
	BlockTypes map[string]struct {
		NestingMode string `json:"nesting_mode"`
		Block       jsonBlock
	} `json:"block_types"`
}

type jsonType struct{ parsed tftypes.Type }

func (t *jsonType) UnmarshalJSON(data []byte) (err error) {
	t.parsed, err = tftypes.ParseJSONType(data) //nolint:staticcheck // The package has no other way to read a type.
	return err
}

var nestingModes = map[string]tfprotov5.SchemaNestedBlockNestingMode{
	"single": tfprotov5.SchemaNestedBlockNestingModeSingle,
	"list":   tfprotov5.SchemaNestedBlockNestingModeList,
	"set":    tfprotov5.SchemaNestedBlockNestingModeSet,
}

// readSchemas reads what "terraform providers schema -json" prints for a configuration with one provider.
func readSchemas(path string) (*tfprotov5.GetProviderSchemaResponse, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the file that FLOOR_SCHEMA names: %w", err)
	}
	var printed struct {
		Providers map[string]struct {
			Provider    jsonSchema
			Resources   map[string]jsonSchema `json:"resource_schemas"`
			DataSources map[string]jsonSchema `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal(data, &printed); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, p := range printed.Providers {
		return &tfprotov5.GetProviderSchemaResponse{
			ServerCapabilities: &tfprotov5.ServerCapabilities{GetProviderSchemaOptional: true},
			Provider:           p.Provider.convert(), ResourceSchemas: convertAll(p.Resources), DataSourceSchemas: convertAll(p.DataSources),
		}, nil
	}
	return nil, fmt.Errorf("%s has no provider's schema", path)
}

func convertAll(schemas map[string]jsonSchema) map[string]*tfprotov5.Schema {
	converted := map[string]*tfprotov5.Schema{}
	for name, schema := range schemas {
		converted[name] = schema.convert()
	}
	return converted
}

func (s jsonSchema) convert() *tfprotov5.Schema {
	return &tfprotov5.Schema{Version: s.Version, Block: s.Block.convert()}
}

func (b jsonBlock) convert() *tfprotov5.SchemaBlock {
	block := &tfprotov5.SchemaBlock{}
	for name, a := range b.Attributes {
		block.Attributes = append(block.Attributes, &tfprotov5.SchemaAttribute{
			Name: name, Type: a.Type.parsed, Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive,
		})
	}
	for name, nested := range b.BlockTypes {
		block.BlockTypes = append(block.BlockTypes, &tfprotov5.SchemaNestedBlock{
			TypeName: name, Nesting: nestingModes[nested.NestingMode], Block: nested.Block.convert(),
		})
	}
	return block
}

// isComputed reports whether a path ends at a computed attribute of the block, or of a block within it.
func isComputed(block *tfprotov5.SchemaBlock, path []tftypes.AttributePathStep) bool {
	if len(path) == 0 {
		return false
	}
	name, isName := path[0].(tftypes.AttributeName)
	if !isName { // it selects one of several blocks
		return isComputed(block, path[1:])
	}
	for _, attribute := range block.Attributes {
		if attribute.Name == string(name) {
			return attribute.Computed && len(path) == 1
		}
	}
	for _, nested := range block.BlockTypes {
		if nested.TypeName == string(name) {
			return isComputed(nested.Block, path[1:])
		}
	}
	return false
}
