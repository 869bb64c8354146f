package shim

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
)

// The SDK's flat form keeps the size of a collection under a key that ends in "%" or "#", and
// loses a map's own key that ends so. The SDK therefore sees such a key with keyGuard after it.
const keyGuard = "\x00"

func looksLikeSize(key string) bool {
	return strings.HasSuffix(key, "%") || strings.HasSuffix(key, "#")
}

func guardKey(key string) string {
	if looksLikeSize(strings.TrimRight(key, keyGuard)) {
		return key + keyGuard
	}
	return key
}

func unguardKey(key string) string {
	if looksLikeSize(strings.TrimRight(key, keyGuard)) {
		return strings.TrimSuffix(key, keyGuard)
	}
	return key
}

// renameKeys renames the keys of each map attribute of an object, and reports whether any changed.
func renameKeys(object cty.Value, rename func(string) string) (renamed cty.Value, changed bool) {
	if !(Value{object}).present() {
		return object, false
	}
	for name, ty := range object.Type().AttributeTypes() {
		if !ty.IsMapType() {
			continue
		}
		entries, differs := map[string]cty.Value{}, false
		for key, element := range (Value{object.GetAttr(name)}).Entries() {
			entries[rename(key)], differs = element.raw, differs || rename(key) != key
		}
		if differs {
			object, changed = with(object, name, cty.MapVal(entries)), true
		}
	}
	return object, changed
}
