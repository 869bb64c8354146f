package shim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
)

var (
	charmType = cty.Object(map[string]cty.Type{"name": cty.String, "revision": cty.Number})
	innerType = cty.Object(map[string]cty.Type{
		"id": cty.String, "trust": cty.Bool, "units": cty.Number,
		"config": cty.Map(cty.String), "machines": cty.Set(cty.String), "charm": cty.List(charmType),
	})
	bindings = ProtocolAttribute{Name: "bindings", Type: cty.Set(cty.Map(cty.String))}
)

func testType() *resourceType {
	return newResourceType(innerType, map[string]bool{"charm": true}, []ProtocolAttribute{bindings})
}

func object(attributes Object) Value { return Value{encode(attributes, testType().protocolType)} }

func expectValue(t *testing.T, got, want Value) {
	t.Helper()
	if !got.raw.RawEquals(want.raw) {
		t.Errorf("got  %#v\nwant %#v", got.raw, want.raw)
	}
}

func TestValue_walksThroughNullsAndUnknowns(t *testing.T) {
	for name, v := range map[string]Value{"a null object": testType().null(), "a null block": object(nil), "no block": testType().empty()} {
		if at := v.At("charm.0.revision"); !at.IsNull() || !at.IsEmpty() || at.AsInt() != 0 {
			t.Errorf("below %s is %#v, want null", name, at.raw)
		}
	}
	if at := object(Object{"charm": Unknown}).At("charm.0.name"); at.IsWhollyKnown() || at.IsNull() || at.IsEmpty() || at.AsString() != "" {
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
		if a, b := object(c.a), object(c.b); a.Equivalent(b) != c.want || b.Equivalent(a) != c.want {
			t.Errorf("%s: want Same to be %v both ways", name, c.want)
		}
	}
}

func TestRequest_setKeepsTheSpellingOfABlank(t *testing.T) {
	r := testType().newRequest()
	r.NewState = object(Object{"id": "old", "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": Unknown}}})
	r.Set("id", "")
	r.Set("config", nil)
	r.Set("machines", []string{})
	r.Set("trust", false)
	r.Set("charm.1.name", "none")
	r.SetIfUnknown("charm.0.name", "other")
	r.SetIfUnknown("charm.0.revision", 3)
	expectValue(t, r.NewState, object(Object{"trust": false, "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": 3}}}))

	r.UsePrior("charm")
	expectValue(t, r.NewState.At("charm"), Value{cty.ListValEmpty(charmType)})
}

func TestRequest_plannedRestoresWhatTheSDKLoses(t *testing.T) {
	r := testType().newRequest()
	r.PriorState = object(Object{"id": "a", "charm": []Object{{"name": "db", "revision": 1}}})
	proposed := object(Object{"id": "a", "machines": []any{"0", Unknown}, "config": map[string]string{}, "charm": []Object{{"name": "db", "revision": 1}}})
	sdk := object(Object{"id": "a", "units": Unknown, "trust": false, "machines": Unknown, "charm": []Object{{"name": "db", "revision": 1}}})
	r.NewState = proposed
	r.Set("charm.0.revision", Unknown)
	want := Object{"id": "a", "machines": []any{"0", Unknown}, "charm": []Object{{"name": "db", "revision": Unknown}}}
	expectValue(t, r.planned(sdk, proposed), object(want))

	r.ForceNew("charm")
	want["id"] = Unknown
	expectValue(t, r.planned(sdk, proposed), object(want))
}

func TestRequest_resultHasNoUnknowns(t *testing.T) {
	r := testType().newRequest()
	r.PriorState = object(Object{"id": "a", "charm": []Object{{"name": "db", "revision": 1}}})
	r.NewState = object(Object{"id": "a", "units": Unknown, "charm": []Object{{"name": "web", "revision": Unknown}}})
	expectValue(t, r.result(r.NewState), object(Object{"id": "a", "charm": []Object{{"name": "web", "revision": 1}}}))
}

func TestValue_mistakesPanicEvenOnNull(t *testing.T) {
	for want, mistake := range map[string]func(r *Request){
		`needs an index, not "name"`:    func(r *Request) { r.NewState.At("charm.name") },
		`has no attribute "chram"`:      func(r *Request) { r.NewState.At("chram.0.name") },
		`has no attribute "id trust"`:   func(r *Request) { r.HasChange("id trust") },
		`has no attribute "revison"`:    func(r *Request) { r.Set("charm", []Object{{"revison": 1}}) },
		`has no attribute "nmae"`:       func(r *Request) { r.ForceNew("nmae") },
		"object is used as string":      func(r *Request) { r.NewState.At("charm.0").AsString() },
		"string is used as number":      func(r *Request) { r.NewState.At("id").AsInt() },
		"number is used as bool":        func(r *Request) { r.NewState.At("units").AsBool() },
		"bool is used as string":        func(r *Request) { r.Set("id", r.NewState.At("trust")) },
		"cannot store a string as bool": func(r *Request) { r.Set("trust", "yes") },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the panic is %q", got)
				}
			}()
			mistake(testType().newRequest())
		})
	}
}
