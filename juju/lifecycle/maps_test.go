package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/shim"
)

// mapOf reads "a=1 b=? c", in which b is unknown and c is null. "null" and "?" stand for the whole map.
func mapOf(text string) cty.Value {
	switch text {
	case "null":
		return cty.NullVal(cty.Map(cty.String))
	case "?":
		return cty.UnknownVal(cty.Map(cty.String))
	case "":
		return cty.MapValEmpty(cty.String)
	}
	entries := map[string]cty.Value{}
	for entry := range strings.FieldsSeq(text) {
		switch key, value, set := strings.Cut(entry, "="); {
		case !set:
			entries[key] = cty.NullVal(cty.String)
		case value == "?":
			entries[key] = cty.UnknownVal(cty.String)
		default:
			entries[key] = cty.StringVal(value)
		}
	}
	return cty.MapVal(entries)
}

func withConfig(text string) shim.Value {
	return shim.ValueOf(cty.ObjectVal(map[string]cty.Value{"config": mapOf(text)}))
}

func TestPlanMap(t *testing.T) {
	for name, c := range map[string]struct {
		stored, written, planned string
		imported                 bool
		set                      map[string]string
		reset                    []string
	}{
		"null is empty":               {stored: "null", written: "", planned: "null"},
		"a null element is absent":    {stored: "a=1", written: "a=1 b", planned: "a=1"},
		"another spelling":            {stored: "a=x", written: "a=X", planned: "a=x"},
		"an empty value is present":   {stored: "null", written: "a=", planned: "a=", set: map[string]string{"a": ""}},
		"a change and a removal":      {stored: "a=1 b=2 c=3", written: "a=1 b=9", planned: "a=1 b=9", set: map[string]string{"b": "9"}, reset: []string{"c"}},
		"a late value alone":          {stored: "a=x b=2", written: "a=X b=?", planned: "?"},
		"a late value and a change":   {stored: "a=1 b=2", written: "a=5 b=?", planned: "a=5 b=?"},
		"an unclaimed key":            {imported: true, stored: "a=1 b=2", written: "a=1", planned: "a=1 b=2"},
		"a default after an import":   {imported: true, stored: "null", written: "port=80", planned: "null"},
		"an unclaimed key and change": {imported: true, stored: "a=1 b=2", written: "a=5", planned: "a=5 b=2", set: map[string]string{"a": "5"}},
	} {
		t.Run(name, func(t *testing.T) {
			op := &Operation{Request: &shim.Request{PriorState: withConfig(c.stored), Config: withConfig(c.written), NewState: withConfig(c.written)}}
			if c.imported {
				importedKey.Set(op.Request, true)
				op.setUnclaimed("config", op.PriorState.At("config").Keys())
			}
			op.PlanMap("config", MapRules{
				Equal: func(_, written, stored string) bool { return strings.EqualFold(written, stored) },
				Live:  func() map[string]RemoteValue { return PlainValues(map[string]string{"port": "80"}) },
			})
			if got := op.NewState.At("config").Raw(); !got.RawEquals(mapOf(c.planned)) {
				t.Fatalf("planned %#v, want %q", got, c.planned)
			}
			if !op.NewState.IsWhollyKnown() {
				return
			}
			set, reset := op.MapChanges("config")
			if len(set)+len(c.set) > 0 && !cmp.Equal(set, c.set) || !slices.Equal(reset, c.reset) {
				t.Errorf("it sets %v and resets %v, want %v and %v", set, reset, c.set, c.reset)
			}
		})
	}
}

func TestReadMap(t *testing.T) {
	op := &Operation{Request: &shim.Request{NewState: withConfig("ratio=2.0 drifted=1 dropped=1 unset")}}
	live := PlainValues(map[string]string{"drifted": "9", "unmanaged": "1", "unset": "1"})
	live["ratio"] = RemoteValue{Text: "2", Holds: func(written string) bool { return written == "2.0" }}
	op.ReadMap("config", live)
	if got, want := op.NewState.At("config").Raw(), "ratio=2.0 drifted=9 unset"; !got.RawEquals(mapOf(want)) {
		t.Errorf("stored %#v, want %q", got, want)
	}
}
