package shim

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Extra is an optional attribute of a type that the SDK cannot hold, such as a
// map of objects. Terraform and the Exchange see it; the SDK does not.
type Extra struct {
	Name, Description              string
	Type                           cty.Type
	Computed, Sensitive, WriteOnly bool
}

// resourceType converts the objects of one resource, data source or provider block.
type resourceType struct {
	extras       []Extra
	inner, outer cty.Type // without and with the extras
	blocks       map[string]bool
	readOnly     []string
	stored       storedObjects
}

func newResourceType(inner cty.Type, blocks map[string]bool, extras []Extra) *resourceType {
	attributes := maps.Clone(inner.AttributeTypes())
	for _, extra := range extras {
		attributes[extra.Name] = extra.Type
	}
	return &resourceType{extras: extras, inner: inner, outer: cty.Object(attributes), blocks: blocks}
}

func (t *resourceType) null() Value { return Value{cty.NullVal(t.outer)} }

func (t *resourceType) exchange() *Exchange {
	return &Exchange{Config: t.null(), Prior: t.null(), State: t.null(), kind: t}
}

// empty is an object with nothing set.
func (t *resourceType) empty() Value {
	attributes := Object{}
	for name := range t.blocks {
		attributes[name] = []Object{}
	}
	return Value{encode(attributes, t.outer)}
}

// codec converts the values of one request, and keeps its first error.
type codec struct {
	*resourceType
	err error
}

func (c *codec) note(err error) {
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
		c.note(err)
		return cty.NullVal(ty)
	}
	return value
}

func (c *codec) encode(value cty.Value, ty cty.Type) *tfprotov5.DynamicValue {
	packed, err := msgpack.Marshal(value, ty)
	c.note(err)
	return &tfprotov5.DynamicValue{MsgPack: packed}
}

// receive decodes what Terraform sent, and leaves in its place what the SDK should see.
func (c *codec) receive(wire **tfprotov5.DynamicValue) Value {
	value := c.decode(*wire, c.outer)
	if len(c.extras) > 0 && *wire != nil {
		*wire = c.encode(retype(value, c.inner, value), c.inner)
	}
	return Value{value}
}

// fromSDK decodes the SDK's answer, and takes the extras from another object.
func (c *codec) fromSDK(wire *tfprotov5.DynamicValue, extrasFrom Value) Value {
	return Value{retype(c.decode(wire, c.inner), c.outer, extrasFrom.raw)}
}

func (c *codec) send(value Value) *tfprotov5.DynamicValue { return c.encode(value.raw, c.outer) }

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

// storedExtras reads the extras out of a state file's JSON.
func (c *codec) storedExtras(raw *tfprotov5.RawState) Value {
	found := Object{}
	var stored map[string]json.RawMessage
	if len(c.extras) > 0 && raw != nil && len(raw.JSON) > 0 {
		c.note(json.Unmarshal(raw.JSON, &stored))
	}
	for _, extra := range c.extras {
		if text, ok := stored[extra.Name]; ok && !extra.WriteOnly {
			value, err := ctyjson.Unmarshal(text, extra.Type)
			if err != nil {
				c.note(fmt.Errorf("the stored %s: %w", extra.Name, err))
				continue
			}
			found[extra.Name] = Value{value}
		}
	}
	return Value{encode(found, c.outer)}
}

// diagnostics joins what the SDK, the provider and the conversion have to say.
func (c *codec) diagnostics(sdk []*tfprotov5.Diagnostic, x *Exchange) []*tfprotov5.Diagnostic {
	if c.err != nil {
		x.Fail("", "Cannot convert a value between Terraform and the provider", c.err.Error())
	}
	return append(sdk, x.diagnostics...)
}

func (e Extra) attribute() *tfprotov5.SchemaAttribute {
	return &tfprotov5.SchemaAttribute{
		Name: e.Name, Type: wireType(e.Type), Description: e.Description, DescriptionKind: tfprotov5.StringKindMarkdown,
		Optional: true, Computed: e.Computed, Sensitive: e.Sensitive, WriteOnly: e.WriteOnly,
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
