package canon

import (
	"cmp"

	"github.com/juju/juju/core/network"
)

// Bindings maps endpoints to spaces. The entry "" is the application's default.
type Bindings map[string]string

// Effective returns the space that endpoint is bound to: its own, else the application's default,
// else the model's. A model with no default space uses "alpha".
func (b Bindings) Effective(endpoint, modelDefault string) string {
	return cmp.Or(b[endpoint], b[""], modelDefault, network.AlphaSpaceName)
}

// BindingsSatisfied reports whether every entry of actual, which lists all endpoints and the default,
// is bound as wanted implies, and wanted names no endpoint that actual lacks.
func BindingsSatisfied(wanted, actual Bindings, modelDefault string) bool {
	for endpoint := range wanted {
		if _, exists := actual[endpoint]; !exists && endpoint != "" {
			return false
		}
	}
	for endpoint := range actual {
		if wanted.Effective(endpoint, modelDefault) != actual.Effective(endpoint, modelDefault) {
			return false
		}
	}
	return true
}

// BindingsEqual reports whether two written forms bind every endpoint alike, whatever the model's
// default space is.
func BindingsEqual(a, b Bindings) bool {
	for _, side := range []Bindings{a, b} {
		for endpoint := range side {
			if cmp.Or(a[endpoint], a[""]) != cmp.Or(b[endpoint], b[""]) {
				return false
			}
		}
	}
	return true
}
