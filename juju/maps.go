package juju

import (
	"maps"
	"slices"

	"terraform-provider-juju/juju/shim"
)

// A map such as `config` manages only the keys that the plan names. An import
// cannot see the plan, so it stores every key that is set, as unclaimed. An
// unclaimed key shows no diff and is never reset.

// liveValue is the value of one key in Juju.
type liveValue struct {
	Text string
	// Holds reports whether the value is what was written. Nil compares the text.
	Holds func(written string) bool
	// Chosen is true if somebody set it, so that an import takes it.
	Chosen bool
}

func (v liveValue) holds(written string) bool {
	if v.Holds == nil {
		return v.Text == written
	}
	return v.Holds(written)
}

// plainValues is for maps whose values Juju keeps as they were written.
func plainValues(texts map[string]string) map[string]liveValue {
	live := make(map[string]liveValue, len(texts))
	for key, value := range texts {
		live[key] = liveValue{Text: value, Chosen: true}
	}
	return live
}

// tracks reports whether Read has a use for the live values at path.
func (op *operation) tracks(path string) bool { return op.importing || !op.State.At(path).Blank() }

// readMap stores the live values of the managed keys. A value that still holds keeps its spelling.
func (op *operation) readMap(path string, live map[string]liveValue) {
	if op.importing {
		op.importMap(path, live)
		return
	}
	entries, changed := map[string]any{}, false
	for key, stored := range op.State.At(path).Entries() {
		switch value, exists := live[key]; {
		case stored.Null(), exists && value.holds(stored.String()):
			entries[key] = stored
		case exists:
			entries[key], changed = value.Text, true
		default:
			changed = true
		}
	}
	if changed {
		op.SetExactly(path, entries)
	}
}

func (op *operation) importMap(path string, live map[string]liveValue) {
	found := map[string]string{}
	for key, value := range live {
		if value.Chosen {
			found[key] = value.Text
		}
	}
	op.Set(path, found)
	if op.Memory.Unclaimed == nil {
		op.Memory.Unclaimed = map[string][]string{}
	}
	op.Memory.Unclaimed[path] = slices.Sorted(maps.Keys(found))
}

// mapRules says when a written value needs no change. Both may be nil.
type mapRules struct {
	// equal compares it with the stored value, if their text differs.
	equal func(key, written, stored string) bool
	// live is asked only about an imported object, whose state is spelled as Juju spells it and lacks defaults.
	live func() map[string]liveValue
}

// planMap plans a change to the map only if one of its keys changes in meaning.
func (op *operation) planMap(path string, rules mapRules) {
	if op.Prior.Null() {
		return
	}
	config := op.Config.At(path)
	stored, named := op.Prior.At(path).Map(), config.Keys()
	unclaimed := slices.DeleteFunc(slices.Clone(op.Memory.Unclaimed[path]), func(key string) bool { return slices.Contains(named, key) })
	if !config.Raw().IsKnown() {
		return
	}
	if !op.mapDiffers(path, rules, unclaimed) {
		if config.Known() {
			op.Keep(path)
		} else { // it may yet turn out to be the stored map, in whatever shape that has
			op.SetExactly(path, shim.Unknown)
		}
		return
	}
	if len(op.Memory.Unclaimed[path]) == 0 {
		op.SetExactly(path, config)
		return
	}
	op.Memory.Unclaimed[path] = unclaimed
	planned := map[string]any{}
	for key, written := range config.Entries() {
		planned[key] = written
	}
	for _, key := range unclaimed {
		if value, ok := stored[key]; ok {
			planned[key] = value
		}
	}
	op.SetExactly(path, planned)
}

func (op *operation) mapDiffers(path string, rules mapRules, unclaimed []string) bool {
	config, stored := op.Config.At(path), op.Prior.At(path).Map()
	named := config.Keys()
	for key := range stored {
		if !slices.Contains(named, key) && !slices.Contains(unclaimed, key) {
			return true
		}
	}
	var live map[string]liveValue
	for key, written := range config.Map() {
		if value, had := stored[key]; had && (value == written || rules.equal != nil && rules.equal(key, written, value)) {
			continue
		}
		if live == nil && op.Memory.Imported && rules.live != nil {
			live = rules.live()
		}
		if value, exists := live[key]; !exists || !value.holds(written) {
			return true
		}
	}
	return false
}

// mapChanges returns what a Create or an Update must set and reset.
func (op *operation) mapChanges(path string) (set map[string]string, reset []string) {
	planned, stored := op.State.At(path).Map(), op.Prior.At(path).Map()
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		if value, ok := planned[key]; !ok {
			reset = append(reset, key)
		} else if value == stored[key] {
			delete(planned, key)
		}
	}
	return planned, reset
}
