package shim

import (
	"fmt"
	"reflect"

	"github.com/hashicorp/go-cty/cty"
)

// Object holds the attributes of a block or an object. Those that it leaves out are null, and a misspelt one panics.
type Object map[string]any

// Unknown stands for a value that only apply can tell.
var Unknown = unknown{}

type unknown struct{}

// encode turns a Go value into a Terraform value of the given type. It takes
// strings, whole numbers, booleans, slices, maps, Objects, Values, Unknown and nil.
// An attribute that is "" becomes null, as upstream stores it. An element of a collection stays "".
func encode(value any, ty cty.Type) cty.Value {
	switch value := value.(type) {
	case nil:
		return cty.NullVal(ty)
	case unknown:
		return cty.UnknownVal(ty)
	case Value:
		value.mustBe(ty.FriendlyName(), value.raw.Type().Equals(ty))
		return value.raw
	case Object:
		for name := range value {
			mustHaveAttribute(ty, name)
		}
		attributes := map[string]cty.Value{}
		for name, attributeType := range ty.AttributeTypes() {
			attributes[name] = encodeAttribute(value[name], attributeType)
		}
		return cty.ObjectVal(attributes)
	}
	switch reflected := reflect.ValueOf(value); {
	case ty == cty.String && reflected.Kind() == reflect.String:
		return cty.StringVal(reflected.String())
	case ty == cty.Bool && reflected.Kind() == reflect.Bool:
		return cty.BoolVal(reflected.Bool())
	case ty == cty.Number && reflected.CanInt():
		return cty.NumberIntVal(reflected.Int())
	case ty == cty.Number && reflected.CanUint():
		return cty.NumberUIntVal(reflected.Uint())
	case ty.IsMapType() && reflected.Kind() == reflect.Map:
		return encodeMap(reflected, ty.ElementType())
	case (ty.IsListType() || ty.IsSetType()) && reflected.Kind() == reflect.Slice:
		return encodeSlice(reflected, ty)
	}
	panic(fmt.Sprintf("cannot store a %T as %s", value, ty.FriendlyName()))
}

func encodeAttribute(value any, ty cty.Type) cty.Value {
	if text, ok := value.(string); ok && text == "" {
		return cty.NullVal(ty)
	}
	return encode(value, ty)
}

func encodeMap(entries reflect.Value, elementType cty.Type) cty.Value {
	if entries.Len() == 0 {
		return cty.MapValEmpty(elementType)
	}
	elements := map[string]cty.Value{}
	for key, element := range entries.Seq2() {
		elements[key.String()] = encode(element.Interface(), elementType)
	}
	return cty.MapVal(elements)
}

func encodeSlice(items reflect.Value, ty cty.Type) cty.Value {
	var elements []cty.Value
	for _, item := range items.Seq2() {
		elements = append(elements, encode(item.Interface(), ty.ElementType()))
	}
	switch {
	case ty.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(ty.ElementType())
	}
	return cty.ListVal(elements)
}
