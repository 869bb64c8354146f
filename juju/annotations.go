package juju

import (
	"fmt"
	"strings"

	"terraform-provider-juju/juju/shim"
)

func validateAnnotations(config shim.Value) error {
	for _, key := range config.At("annotations").Keys() {
		if key == "" || strings.Contains(key, ".") {
			return at("annotations", fmt.Errorf("the key %q is empty or holds a dot, which Juju refuses", key))
		}
	}
	return nil
}

// annotationValues is plainValues, except that Juju stores an empty annotation as none.
func annotationValues(live map[string]string, stored shim.Value) map[string]liveValue {
	values := plainValues(live)
	for key, value := range stored.Map() {
		if _, exists := live[key]; !exists && value == "" {
			values[key] = liveValue{}
		}
	}
	return values
}

func (op *operation) planAnnotations() {
	op.planMap("annotations", mapRules{live: func() map[string]liveValue {
		return annotationValues(op.Prior.At("annotations").Map(), op.Config.At("annotations"))
	}})
}
