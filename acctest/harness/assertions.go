package harness

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// These fail the test and let it go on. Each prints the values that it looked at.

// Equal expects got to equal want. Nil and empty collections are equal. Give it the values
// themselves: the result of comparing them does not say what differed.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("unexpected value (-want +got):\n%s", diff)
	}
}

// Contains expects text to hold part.
func Contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("want %q in:\n%s", part, text)
	}
}

// NotContains expects text not to hold part.
func NotContains(t testing.TB, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("want no %q in:\n%s", part, text)
	}
}

// NotEmpty expects a list to have elements, and returns it. A loop over an empty list would check nothing.
func NotEmpty[S ~[]E, E any](t testing.TB, list S) S {
	t.Helper()
	if len(list) == 0 {
		t.Errorf("want at least one element, got an empty %T", list)
	}
	return list
}

// NotEmptyMap is NotEmpty for a map.
func NotEmptyMap[M ~map[K]V, K comparable, V any](t testing.TB, entries M) M {
	t.Helper()
	if len(entries) == 0 {
		t.Errorf("want at least one entry, got an empty %T", entries)
	}
	return entries
}

// ExpectInState expects the state to hold a resource.
func (tf *Test) ExpectInState(address string) {
	tf.t.Helper()
	if !tf.Has(address) {
		tf.t.Errorf("the state has no %s, only %q", address, slices.Sorted(maps.Keys(tf.State().Resources)))
	}
}

// ExpectNotInState expects the state not to hold a resource.
func (tf *Test) ExpectNotInState(address string) {
	tf.t.Helper()
	if tf.Has(address) {
		tf.t.Errorf("want no %s in the state, got %v", address, tf.Attrs(address))
	}
}

// ExpectModel expects a model to exist, dying or not.
func (j *Juju) ExpectModel(model string) {
	j.t.Helper()
	if _, err := j.Admin.Model(model); err != nil {
		j.t.Errorf("want a model, got the error: %v", err)
	}
}

// ExpectNoModel expects a model to be gone.
func (j *Juju) ExpectNoModel(model string) {
	j.t.Helper()
	if j.HasModel(model) {
		found := j.Status(model).Model
		j.t.Errorf("want no model %s, got %s with the status %q", model, found.Name, found.ModelStatus.Status)
	}
}

// ExpectRelated expects a relation to join two sides, each "db" or "db:endpoint".
func (j *Juju) ExpectRelated(model, one, other string) {
	j.t.Helper()
	if !j.Related(model, one, other) {
		j.t.Errorf("want %s related to %s, but the relations of model %s are %q", one, other, model, j.relations(model))
	}
}

// ExpectNotRelated expects no relation to join two sides.
func (j *Juju) ExpectNotRelated(model, one, other string) {
	j.t.Helper()
	if j.Related(model, one, other) {
		j.t.Errorf("want %s not related to %s, but the relations of model %s are %q", one, other, model, j.relations(model))
	}
}

func (j *Juju) relations(model string) (keys []string) {
	j.t.Helper()
	for _, relation := range j.Status(model).Relations {
		keys = append(keys, relation.Key)
	}
	return keys
}

// ExpectOffer expects a model to have an offer of that name.
func (j *Juju) ExpectOffer(model, name string) {
	j.t.Helper()
	if offers := j.Offers(model); offers[name] == nil {
		j.t.Errorf("model %s has no offer %s, only %q", model, name, slices.Sorted(maps.Keys(offers)))
	}
}

// ExpectExposed expects an application to be exposed.
func (j *Juju) ExpectExposed(model, name string) {
	j.t.Helper()
	if !j.Application(model, name).Exposed {
		j.t.Errorf("application %s of model %s is not exposed", name, model)
	}
}

// ExpectNotExposed expects an application not to be exposed.
func (j *Juju) ExpectNotExposed(model, name string) {
	j.t.Helper()
	if application := j.Application(model, name); application.Exposed {
		j.t.Errorf("application %s of model %s is exposed: %+v", name, model, application.ExposedEndpoints)
	}
}
