package shim

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ProtocolAttribute is an attribute of a type that the SDK cannot hold, such as a map
// of objects. It exists only in the protocol: Terraform and the Request see it, and the SDK does not.
type ProtocolAttribute struct {
	Name, Description string
	Type              cty.Type
	// An attribute that is Computed and not Optional cannot be configured. None can be required.
	Optional, Computed, Sensitive, WriteOnly bool
}

// resourceType converts the objects of one resource, data source or provider block.
type resourceType struct {
	protocolAttributes    []ProtocolAttribute
	sdkType, protocolType cty.Type // without and with the protocol attributes
	blocks                map[string]bool
	readOnly, sensitive   []string
	notGenerated          []string
	identityAttribute     string
	list                  *List
	planDestroy           func(ctx context.Context, meta any)
	stored                storedObjects
}

func newResourceType(sdkType cty.Type, blocks map[string]bool, protocolAttributes []ProtocolAttribute) *resourceType {
	attributes := maps.Clone(sdkType.AttributeTypes())
	for _, attribute := range protocolAttributes {
		attributes[attribute.Name] = attribute.Type
	}
	return &resourceType{
		protocolAttributes: protocolAttributes, sdkType: sdkType, protocolType: cty.Object(attributes), blocks: blocks,
	}
}

func (t *resourceType) null() Value { return Value{cty.NullVal(t.protocolType)} }

func (t *resourceType) newRequest() *Request {
	return &Request{Config: t.null(), PriorState: t.null(), NewState: t.null(), resourceType: t}
}

// empty is an object with nothing set.
func (t *resourceType) empty() Value {
	attributes := Object{}
	for name := range t.blocks {
		attributes[name] = []Object{}
	}
	return Value{encode(attributes, t.protocolType)}
}

// codec converts the values of one request, and keeps its first error.
type codec struct {
	*resourceType
	err error
}

func (c *codec) recordError(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *codec) decode(wire *tfprotov5.DynamicValue, ty cty.Type) cty.Value {
	if wire == nil || len(wire.MsgPack) == 0 {
		return cty.NullVal(ty)
	}
	value, err := msgpack.Unmarshal(wire.MsgPack, ty)
	if err != nil {
		c.recordError(err)
		return cty.NullVal(ty)
	}
	return value
}

func (c *codec) encode(value cty.Value, ty cty.Type) *tfprotov5.DynamicValue {
	packed, err := msgpack.Marshal(value, ty)
	c.recordError(err)
	return &tfprotov5.DynamicValue{MsgPack: packed}
}

// receive decodes what Terraform sent, and leaves in its place what the SDK should see.
func (c *codec) receive(wire **tfprotov5.DynamicValue) Value {
	value := c.decode(*wire, c.protocolType)
	if guarded, changed := renameKeys(value, guardKey); (changed || len(c.protocolAttributes) > 0) && *wire != nil {
		*wire = c.encode(retype(guarded, c.sdkType, guarded), c.sdkType)
	}
	return Value{value}
}

// fromSDK decodes the SDK's answer, and takes the protocol attributes from another object.
func (c *codec) fromSDK(wire *tfprotov5.DynamicValue, source Value) Value {
	value, _ := renameKeys(c.decode(wire, c.sdkType), unguardKey)
	return Value{retype(value, c.protocolType, source.raw)}
}

func (c *codec) send(value Value) *tfprotov5.DynamicValue { return c.encode(value.raw, c.protocolType) }

// retype gives an object the attributes of ty, taking those that it lacks from spare.
func retype(object cty.Value, ty cty.Type, spare cty.Value) cty.Value {
	switch {
	case !object.IsKnown():
		return cty.UnknownVal(ty)
	case object.IsNull():
		return cty.NullVal(ty)
	}
	attributes := map[string]cty.Value{}
	for name := range ty.AttributeTypes() {
		if object.Type().HasAttribute(name) {
			attributes[name] = object.GetAttr(name)
		} else {
			attributes[name] = child(spare, name)
		}
	}
	return cty.ObjectVal(attributes)
}

// storedProtocolAttributes reads the protocol attributes out of a state file's JSON.
func (c *codec) storedProtocolAttributes(raw *tfprotov5.RawState) Value {
	found := Object{}
	var stored map[string]json.RawMessage
	if len(c.protocolAttributes) > 0 && raw != nil && len(raw.JSON) > 0 {
		c.recordError(json.Unmarshal(raw.JSON, &stored))
	}
	for _, attribute := range c.protocolAttributes {
		if text, ok := stored[attribute.Name]; ok && !attribute.WriteOnly {
			value, err := ctyjson.Unmarshal(text, attribute.Type)
			if err != nil {
				c.recordError(fmt.Errorf("the stored %s: %w", attribute.Name, err))
				continue
			}
			found[attribute.Name] = Value{value}
		}
	}
	return Value{encode(found, c.protocolType)}
}

// diagnostics joins what the SDK, the provider and the conversion have to say.
func (c *codec) diagnostics(sdk []*tfprotov5.Diagnostic, r *Request) []*tfprotov5.Diagnostic {
	if c.err != nil {
		r.AddError("", "Cannot convert a value between Terraform and the provider", c.err.Error())
	}
	return append(sdk, r.diagnostics...)
}

func (e ProtocolAttribute) schema() *tfprotov5.SchemaAttribute {
	return &tfprotov5.SchemaAttribute{
		Name: e.Name, Type: wireType(e.Type), Description: e.Description, DescriptionKind: tfprotov5.StringKindMarkdown,
		Optional: e.Optional, Computed: e.Computed, Sensitive: e.Sensitive, WriteOnly: e.WriteOnly,
	}
}

func wireType(ty cty.Type) tftypes.Type {
	switch {
	case ty.IsListType():
		return tftypes.List{ElementType: wireType(ty.ElementType())}
	case ty.IsSetType():
		return tftypes.Set{ElementType: wireType(ty.ElementType())}
	case ty.IsMapType():
		return tftypes.Map{ElementType: wireType(ty.ElementType())}
	case ty.IsObjectType():
		attributes := map[string]tftypes.Type{}
		for name, attributeType := range ty.AttributeTypes() {
			attributes[name] = wireType(attributeType)
		}
		return tftypes.Object{AttributeTypes: attributes}
	case ty == cty.Bool:
		return tftypes.Bool
	case ty == cty.Number:
		return tftypes.Number
	}
	return tftypes.String
}
