package shim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// Value is a cty.Value that can be read without testing for null and unknown first. Everything inside a null
// is null, everything inside an unknown is unknown, and methods such as AsString return a zero value for both.
//
// A path or a method that does not fit the schema is a bug in the provider. It panics even when the value is
// null, so that any test of the resource finds it.
type Value struct{ raw cty.Value }

// ValueOf wraps a cty value.
func ValueOf(raw cty.Value) Value { return Value{raw} }

// Raw unwraps the value.
func (v Value) Raw() cty.Value { return v.raw }

// At follows a path of attribute names and block indexes, such as "charm.0.name".
func (v Value) At(path string) Value {
	current := v.raw
	for step := range strings.SplitSeq(path, ".") {
		current = child(current, step)
	}
	return Value{current}
}

func child(parent cty.Value, step string) cty.Value {
	ty := childType(parent.Type(), step)
	switch {
	case !parent.IsKnown():
		return cty.UnknownVal(ty)
	case parent.IsNull():
		return cty.NullVal(ty)
	case parent.Type().IsObjectType():
		return parent.GetAttr(step)
	}
	if index, _ := strconv.Atoi(step); index < parent.LengthInt() {
		return parent.Index(cty.NumberIntVal(int64(index)))
	}
	return cty.NullVal(ty)
}

func childType(parent cty.Type, step string) cty.Type {
	if !parent.IsListType() {
		mustHaveAttribute(parent, step)
		return parent.AttributeType(step)
	}
	if index, err := strconv.Atoi(step); err != nil || index < 0 {
		panic(fmt.Sprintf("a path into a list needs an index, not %q", step))
	}
	return parent.ElementType()
}

func mustHaveAttribute(ty cty.Type, name string) {
	if !ty.IsObjectType() || !ty.HasAttribute(name) {
		panic(fmt.Sprintf("this %s has no attribute %q", ty.FriendlyName(), name))
	}
}

func (v Value) mustHoldStrings() {
	v.mustBe("collection of strings", v.raw.Type().IsCollectionType() && v.raw.Type().ElementType() == cty.String)
}

func (v Value) mustBe(wanted string, is bool) {
	if !is {
		panic(fmt.Sprintf("a value of type %s is used as %s", v.raw.Type().FriendlyName(), wanted))
	}
}

// Has reports whether an object's schema has the attribute.
func (v Value) Has(name string) bool { return v.raw.Type().HasAttribute(name) }

// with returns a copy that has another value at path. A missing block stays missing.
func with(parent cty.Value, path string, replacement cty.Value) cty.Value {
	if !parent.IsKnown() || parent.IsNull() {
		return parent
	}
	step, rest, nested := strings.Cut(path, ".")
	if nested {
		replacement = with(child(parent, step), rest, replacement)
	}
	if parent.Type().IsObjectType() {
		attributes := parent.AsValueMap()
		attributes[step] = replacement
		return cty.ObjectVal(attributes)
	}
	index, _ := strconv.Atoi(step)
	if index >= parent.LengthInt() {
		return parent
	}
	elements := parent.AsValueSlice()
	elements[index] = replacement
	return cty.ListVal(elements)
}

// IsKnown reports whether the value itself is known. A known collection may have unknown elements.
func (v Value) IsKnown() bool { return v.raw.IsKnown() }

// IsWhollyKnown reports whether the value and all that it holds are known.
func (v Value) IsWhollyKnown() bool { return v.raw.IsWhollyKnown() }

// IsNull reports whether the value is known to be null.
func (v Value) IsNull() bool { return v.raw.IsKnown() && v.raw.IsNull() }

func (v Value) present() bool { return v.raw.IsKnown() && !v.raw.IsNull() }

// IsEmpty reports whether the value is known to be null, "", false or a collection without elements.
func (v Value) IsEmpty() bool {
	switch ty := v.raw.Type(); {
	case !v.present():
		return v.IsNull()
	case ty == cty.String:
		return v.raw.AsString() == ""
	case ty == cty.Bool:
		return v.raw.False()
	case ty.IsMapType():
		return !slices.ContainsFunc(v.List(), func(element Value) bool { return !element.IsNull() })
	case ty.IsCollectionType():
		return v.raw.LengthInt() == 0
	}
	return false
}

// IsSet reports whether the value is wholly known and not null.
func (v Value) IsSet() bool { return v.IsWhollyKnown() && !v.IsNull() }

// AsString reads a string.
func (v Value) AsString() string {
	v.mustBe("string", v.raw.Type() == cty.String)
	if !v.present() {
		return ""
	}
	return v.raw.AsString()
}

// AsInt reads a whole number.
func (v Value) AsInt() int {
	v.mustBe("number", v.raw.Type() == cty.Number)
	if !v.present() {
		return 0
	}
	n, _ := v.raw.AsBigFloat().Int64()
	return int(n)
}

// AsBool reads a boolean.
func (v Value) AsBool() bool {
	v.mustBe("bool", v.raw.Type() == cty.Bool)
	return v.present() && v.raw.True()
}

// List gives the elements of a list, a set or a map.
func (v Value) List() []Value {
	v.mustBe("collection", v.raw.Type().IsCollectionType())
	if !v.present() {
		return nil
	}
	var elements []Value
	for it := v.raw.ElementIterator(); it.Next(); {
		_, element := it.Element()
		elements = append(elements, Value{element})
	}
	return elements
}

// Entries gives the elements of a map or the attributes of an object, null and unknown ones included.
func (v Value) Entries() map[string]Value {
	v.mustBe("map or object", v.raw.Type().IsMapType() || v.raw.Type().IsObjectType())
	entries := map[string]Value{}
	if v.present() {
		for key, element := range v.raw.AsValueMap() {
			entries[key] = Value{element}
		}
	}
	return entries
}

// Strings gives the known elements of a list or a set of strings.
func (v Value) Strings() []string {
	v.mustHoldStrings()
	var texts []string
	for _, element := range v.List() {
		if element.present() {
			texts = append(texts, element.AsString())
		}
	}
	return texts
}

// Map gives the known elements of a map of strings. A null element is an absent key.
func (v Value) Map() map[string]string {
	v.mustHoldStrings()
	texts := map[string]string{}
	for key, element := range v.Entries() {
		if element.present() {
			texts[key] = element.AsString()
		}
	}
	return texts
}

// Keys lists the keys of a map in order, with those of unknown elements and without those of null ones.
func (v Value) Keys() []string {
	entries := v.Entries()
	maps.DeleteFunc(entries, func(_ string, element Value) bool { return element.IsNull() })
	return slices.Sorted(maps.Keys(entries))
}

// Equivalent reports whether two known values are equal, taking null and an empty value to be
// the same. The elements of a map are an exception: there "" is a value, and null is an absent key.
func (v Value) Equivalent(other Value) bool {
	switch ty := v.raw.Type(); {
	case !v.raw.IsKnown() || !other.raw.IsKnown():
		return false
	case v.IsEmpty() || other.IsEmpty():
		return v.IsEmpty() == other.IsEmpty()
	case ty.IsPrimitiveType():
		return v.raw.RawEquals(other.raw)
	case ty.IsObjectType():
		return maps.EqualFunc(v.Entries(), other.Entries(), Value.Equivalent)
	case ty.IsMapType():
		mine, theirs := v.Entries(), other.Entries()
		return slices.Equal(v.Keys(), other.Keys()) &&
			!slices.ContainsFunc(v.Keys(), func(key string) bool { return !mine[key].Equivalent(theirs[key]) })
	case ty.IsSetType():
		return covers(v.List(), other.List()) && covers(other.List(), v.List())
	}
	return slices.EqualFunc(v.List(), other.List(), Value.Equivalent)
}

func covers(set, wanted []Value) bool {
	return !slices.ContainsFunc(wanted, func(element Value) bool { return !slices.ContainsFunc(set, element.Equivalent) })
}
