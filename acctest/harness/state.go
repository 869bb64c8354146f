package harness

import (
	"maps"
	"slices"

	"terraform-provider-juju/acctest/harness/terraform"
)

// State reads the stored state. It runs no command.
func (tf *Test) State() *terraform.State {
	tf.t.Helper()
	state, err := tf.Workspace.State()
	tf.Must(err)
	return state
}

// Has reports whether the state holds a resource.
func (tf *Test) Has(address string) bool {
	tf.t.Helper()
	_, found := tf.State().Resources[address]
	return found
}

// Attrs returns the stored attributes of a resource that must be in the state.
func (tf *Test) Attrs(address string) terraform.Values {
	tf.t.Helper()
	resources := tf.State().Resources
	resource, found := resources[address]
	if !found {
		tf.t.Fatalf("the state has no %s, only %v", address, slices.Sorted(maps.Keys(resources)))
	}
	return resource.Attributes
}

// Attr returns a stored value that must not be null, by a path such as
// "charm.0.revision", "config.port", "machines.#" or "config.%".
func (tf *Test) Attr(address, path string) string {
	tf.t.Helper()
	attributes := tf.Attrs(address)
	value, found := attributes[path]
	if !found {
		tf.t.Fatalf("%s has no value at %s: %v", address, path, attributes)
	}
	return value
}

// ExpectAttr expects a stored value.
func (tf *Test) ExpectAttr(address, path, want string) {
	tf.t.Helper()
	if got := tf.Attr(address, path); got != want {
		tf.t.Errorf("%s.%s is %q, want %q", address, path, got, want)
	}
}

// Output returns an output that must not be null. Paths lead into it as for Attr.
func (tf *Test) Output(path string) string {
	tf.t.Helper()
	outputs := tf.State().Outputs
	value, found := outputs[path]
	if !found {
		tf.t.Fatalf("no output at %s: %v", path, outputs)
	}
	return value
}

// Tainted returns the addresses of the tainted resources.
func (tf *Test) Tainted() []string {
	tf.t.Helper()
	return tf.State().Tainted()
}
