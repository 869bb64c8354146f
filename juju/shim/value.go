package shim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// Value is a Terraform value that is safe to walk and read. Below a null
// everything is null, below an unknown everything is unknown, and the readers
// give a zero for both.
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
	if parent.IsListType() {
		return parent.ElementType()
	}
	return parent.AttributeType(step)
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

// Known reports whether the value and all that it holds are known.
func (v Value) Known() bool { return v.raw.IsWhollyKnown() }

// Null reports whether the value is known to be null.
func (v Value) Null() bool { return v.raw.IsKnown() && v.raw.IsNull() }

func (v Value) present() bool { return v.raw.IsKnown() && !v.raw.IsNull() }

// Blank reports whether the value is known to say nothing: null, "", false or empty.
func (v Value) Blank() bool {
	switch ty := v.raw.Type(); {
	case !v.present():
		return v.Null()
	case ty == cty.String:
		return v.raw.AsString() == ""
	case ty == cty.Bool:
		return v.raw.False()
	case ty.IsMapType():
		return !slices.ContainsFunc(v.List(), func(element Value) bool { return !element.Null() })
	case ty.IsCollectionType():
		return v.raw.LengthInt() == 0
	}
	return false
}

// String reads a string.
func (v Value) String() string {
	if !v.present() {
		return ""
	}
	if v.raw.Type() != cty.String {
		return fmt.Sprintf("(%s)", v.raw.Type().FriendlyName())
	}
	return v.raw.AsString()
}

// Int reads a whole number.
func (v Value) Int() int {
	if !v.present() {
		return 0
	}
	n, _ := v.raw.AsBigFloat().Int64()
	return int(n)
}

// Bool reads a boolean.
func (v Value) Bool() bool { return v.present() && v.raw.True() }

// List gives the elements of a list, a set or a map.
func (v Value) List() []Value {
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

// Entries gives the elements of a map, null and unknown ones included.
func (v Value) Entries() map[string]Value {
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
	var texts []string
	for _, element := range v.List() {
		if element.present() {
			texts = append(texts, element.String())
		}
	}
	return texts
}

// Map gives the known elements of a map of strings. A null element is an absent key.
func (v Value) Map() map[string]string {
	texts := map[string]string{}
	for key, element := range v.Entries() {
		if element.present() {
			texts[key] = element.String()
		}
	}
	return texts
}

// Keys lists the keys of a map in order, with those of unknown elements and without those of null ones.
func (v Value) Keys() []string {
	entries := v.Entries()
	maps.DeleteFunc(entries, func(_ string, element Value) bool { return element.Null() })
	return slices.Sorted(maps.Keys(entries))
}

// Same reports whether two known values differ at most in how they spell a
// blank. Inside a map "" is a value, and only null is blank.
func (v Value) Same(other Value) bool {
	switch ty := v.raw.Type(); {
	case !v.raw.IsKnown() || !other.raw.IsKnown():
		return false
	case v.Blank() || other.Blank():
		return v.Blank() == other.Blank()
	case ty.IsPrimitiveType():
		return v.raw.RawEquals(other.raw)
	case ty.IsObjectType():
		return maps.EqualFunc(v.Entries(), other.Entries(), Value.Same)
	case ty.IsMapType():
		mine, theirs := v.Entries(), other.Entries()
		return slices.Equal(v.Keys(), other.Keys()) &&
			!slices.ContainsFunc(v.Keys(), func(key string) bool { return !mine[key].Same(theirs[key]) })
	case ty.IsSetType():
		return covers(v.List(), other.List()) && covers(other.List(), v.List())
	}
	return slices.EqualFunc(v.List(), other.List(), Value.Same)
}

func covers(set, wanted []Value) bool {
	return !slices.ContainsFunc(wanted, func(element Value) bool { return !slices.ContainsFunc(set, element.Same) })
}
