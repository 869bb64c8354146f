package shim

import (
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/go-cty/cty"
)

var (
	charmType = cty.Object(map[string]cty.Type{"name": cty.String, "revision": cty.Number})
	innerType = cty.Object(map[string]cty.Type{
		"id": cty.String, "trust": cty.Bool, "units": cty.Number,
		"config": cty.Map(cty.String), "machines": cty.Set(cty.String), "charm": cty.List(charmType),
	})
	bindings = Extra{Name: "bindings", Type: cty.Set(cty.Map(cty.String))}
)

func testType() *resourceType {
	return newResourceType(innerType, map[string]bool{"charm": true}, []Extra{bindings})
}

func object(attributes Object) Value { return Value{encode(attributes, testType().outer)} }

func expectValue(t *testing.T, got, want Value) {
	t.Helper()
	if !got.raw.RawEquals(want.raw) {
		t.Errorf("got  %#v\nwant %#v", got.raw, want.raw)
	}
}

func TestValue_walksThroughNullsAndUnknowns(t *testing.T) {
	for name, v := range map[string]Value{"a null object": testType().null(), "a null block": object(nil), "no block": testType().empty()} {
		if at := v.At("charm.0.revision"); !at.Null() || !at.Blank() || at.Int() != 0 {
			t.Errorf("below %s is %#v, want null", name, at.raw)
		}
	}
	if at := object(Object{"charm": Unknown}).At("charm.0.name"); at.Known() || at.Null() || at.Blank() || at.String() != "" {
		t.Errorf("below an unknown block is %#v, want unknown", at.raw)
	}
}

func TestValue_mapReaders(t *testing.T) {
	config := object(Object{"config": map[string]any{"set": "1", "empty": "", "null": nil, "late": Unknown}}).At("config")
	if got := config.Keys(); !slices.Equal(got, []string{"empty", "late", "set"}) {
		t.Errorf("the keys are %v", got)
	}
	if got := config.Map(); !maps.Equal(got, map[string]string{"set": "1", "empty": ""}) {
		t.Errorf("the known elements are %v", got)
	}
}

func TestValue_same(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Object
		want bool
	}{
		"null and blanks":         {nil, Object{"trust": false, "config": map[string]any{"a": nil}, "machines": []string{}}, true},
		"null and zero":           {nil, Object{"units": 0}, false},
		"an empty element":        {nil, Object{"config": map[string]string{"a": ""}}, false},
		"an empty and a null one": {Object{"config": map[string]any{"a": "", "b": "1"}}, Object{"config": map[string]any{"a": nil, "b": "1"}}, false},
		"two unknowns":            {Object{"id": Unknown}, Object{"id": Unknown}, false},
		"a subset":                {Object{"machines": []string{"0"}}, Object{"machines": []string{"0", "1"}}, false},
		"a null key in a set": {
			Object{"bindings": []map[string]any{{"space": "a"}}}, Object{"bindings": []map[string]any{{"space": "a", "endpoint": nil}}}, true,
		},
	} {
		if a, b := object(c.a), object(c.b); a.Same(b) != c.want || b.Same(a) != c.want {
			t.Errorf("%s: want Same to be %v both ways", name, c.want)
		}
	}
}

func TestExchange_setKeepsTheSpellingOfABlank(t *testing.T) {
	x := testType().exchange()
	x.State = object(Object{"id": "old", "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": Unknown}}})
	x.Set("id", "")
	x.Set("config", nil)
	x.Set("machines", []string{})
	x.Set("trust", false)
	x.Set("charm.1.name", "none")
	x.Fill("charm.0.name", "other")
	x.Fill("charm.0.revision", 3)
	expectValue(t, x.State, object(Object{"trust": false, "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": 3}}}))

	x.Keep("charm")
	expectValue(t, x.State.At("charm"), Value{cty.ListValEmpty(charmType)})
}

func TestExchange_plannedRestoresWhatTheSDKLoses(t *testing.T) {
	x := testType().exchange()
	x.Prior = object(Object{"id": "a", "charm": []Object{{"name": "db", "revision": 1}}})
	proposed := object(Object{"id": "a", "machines": []any{"0", Unknown}, "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": 1}}})
	sdk := object(Object{"id": "a", "units": Unknown, "trust": false, "machines": Unknown, "charm": []Object{{"name": "db", "revision": 1}}})
	x.State = proposed
	x.Set("charm.0.revision", Unknown)
	want := Object{"id": "a", "machines": []any{"0", Unknown}, "charm": []Object{{"name": "db", "revision": Unknown}}}
	expectValue(t, x.planned(sdk, proposed), object(want))

	x.Replace("charm")
	want["id"] = Unknown
	expectValue(t, x.planned(sdk, proposed), object(want))
}

func TestExchange_resultHasNoUnknowns(t *testing.T) {
	x := testType().exchange()
	x.Prior = object(Object{"id": "a", "charm": []Object{{"name": "db", "revision": 1}}})
	x.State = object(Object{"id": "a", "units": Unknown, "charm": []Object{{"name": "web", "revision": Unknown}}})
	expectValue(t, x.result(x.State), object(Object{"id": "a", "charm": []Object{{"name": "web", "revision": 1}}}))
}
