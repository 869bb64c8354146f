package lifecycle

import (
	"maps"
	"slices"

	"terraform-provider-juju/juju/shim"
)

// unclaimedKey lists, by attribute, the map keys that an import stored and that the configuration has never mentioned.
//
// A map such as `config` manages only the keys that the configuration names. An import cannot see the configuration, so it
// stores every key that is set. Without this list, the next apply would reset those that the configuration leaves out.
const unclaimedKey shim.PrivateKey[map[string][]string] = "unclaimed"

func (op *Operation) setUnclaimed(path string, keys []string) {
	unclaimed := map[string][]string{}
	maps.Copy(unclaimed, unclaimedKey.Get(op.Request))
	unclaimed[path] = keys
	unclaimedKey.Set(op.Request, unclaimed)
}

// Unclaimed lists the keys of a map that only an import has stored, and that the configuration does not name.
func (op *Operation) Unclaimed(path string) []string {
	named := op.Config.At(path).Keys()
	return slices.DeleteFunc(slices.Clone(unclaimedKey.Get(op.Request)[path]),
		func(key string) bool { return slices.Contains(named, key) })
}

// Claim puts a key that an import stored under the configuration's control, so that PlanMap resets it unless it has a value there.
func (op *Operation) Claim(path, key string) {
	keys := unclaimedKey.Get(op.Request)[path]
	if i := slices.Index(keys, key); i >= 0 {
		op.setUnclaimed(path, slices.Delete(slices.Clone(keys), i, i+1))
	}
}

// RemoteValue is the value of one key in Juju.
type RemoteValue struct {
	Text string
	// Holds reports whether Juju's value means the same as the configured text. If it is nil, the texts are compared.
	Holds func(written string) bool
	// Chosen is true if somebody set the key explicitly. An import skips the others, which are defaults.
	Chosen bool
}

func (v RemoteValue) holds(written string) bool {
	if v.Holds == nil {
		return v.Text == written
	}
	return v.Holds(written)
}

// PlainValues is for maps whose values Juju keeps as they were written.
func PlainValues(texts map[string]string) map[string]RemoteValue {
	live := make(map[string]RemoteValue, len(texts))
	for key, value := range texts {
		live[key] = RemoteValue{Text: value, Chosen: true}
	}
	return live
}

// Manages reports whether Read should store the value at path: it is in the state, or the object is being imported.
func (op *Operation) Manages(path string) bool {
	return op.Importing || !op.NewState.At(path).IsEmpty()
}

// ReadMap stores Juju's values of the keys that are in the state. A value that means the same keeps its spelling.
func (op *Operation) ReadMap(path string, live map[string]RemoteValue) {
	if op.Importing {
		op.importMap(path, live)
		return
	}
	entries, changed := map[string]any{}, false
	for key, stored := range op.NewState.At(path).Entries() {
		switch value, exists := live[key]; {
		case stored.IsNull(), exists && value.holds(stored.AsString()):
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

func (op *Operation) importMap(path string, live map[string]RemoteValue) {
	found := map[string]string{}
	for key, value := range live {
		if value.Chosen {
			found[key] = value.Text
		}
	}
	op.Set(path, found)
	op.setUnclaimed(path, slices.Sorted(maps.Keys(found)))
}

// MapRules says when a configured value needs no change. Both may be nil.
type MapRules struct {
	// Equal compares it with the stored value, if their text differs.
	Equal func(key, written, stored string) bool
	// Live returns Juju's values. Only an imported object needs them: its state has Juju's spelling, and lacks defaults.
	Live func() map[string]RemoteValue
}

func (r MapRules) equal(key, written, stored string) bool {
	return written == stored || r.Equal != nil && r.Equal(key, written, stored)
}

// PlanMap plans a change to the map only if one of its keys changes in meaning.
func (op *Operation) PlanMap(path string, rules MapRules) {
	if op.PriorState.IsNull() {
		return
	}
	config := op.Config.At(path)
	if !config.IsKnown() {
		return
	}
	if !op.mapDiffers(path, rules, op.Unclaimed(path)) {
		if config.IsWhollyKnown() {
			op.UsePrior(path)
		} else { // once known, it may equal the stored map in another spelling
			op.SetExactly(path, shim.Unknown)
		}
		return
	}
	op.PlanMapAsWritten(path)
}

// PlanMapAsWritten plans the configuration's entries, and keeps those that only an import has stored.
func (op *Operation) PlanMapAsWritten(path string) {
	config, stored, unclaimed := op.Config.At(path), op.PriorState.At(path).Map(), op.Unclaimed(path)
	if op.PriorState.IsNull() || len(unclaimedKey.Get(op.Request)[path]) == 0 {
		op.SetExactly(path, config)
		return
	}
	op.setUnclaimed(path, unclaimed)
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

func (op *Operation) mapDiffers(path string, rules MapRules, unclaimed []string) bool {
	config, stored := op.Config.At(path), op.PriorState.At(path).Map()
	named := config.Keys()
	for key := range stored {
		if !slices.Contains(named, key) && !slices.Contains(unclaimed, key) {
			return true
		}
	}
	var live map[string]RemoteValue
	for key, written := range config.Map() {
		if value, had := stored[key]; had && rules.equal(key, written, value) {
			continue
		}
		if live == nil && op.Imported() && rules.Live != nil {
			live = rules.Live()
		}
		if value, exists := live[key]; !exists || !value.holds(written) {
			return true
		}
	}
	return false
}

// MapChanges returns what a Create or an Update must set and reset.
func (op *Operation) MapChanges(path string) (set map[string]string, reset []string) {
	planned, stored := op.NewState.At(path).Map(), op.PriorState.At(path).Map()
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		if value, ok := planned[key]; !ok {
			reset = append(reset, key)
		} else if value == stored[key] {
			delete(planned, key)
		}
	}
	return planned, reset
}
