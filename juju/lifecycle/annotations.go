package lifecycle

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-juju/juju/shim"
)

// ValidateAnnotations checks the keys of the attribute annotations.
func ValidateAnnotations(op *Operation) error {
	for _, key := range op.Config.At("annotations").Keys() {
		if key == "" || strings.Contains(key, ".") {
			return AttributeError("annotations", fmt.Errorf("the key %q is empty or contains a dot, and Juju accepts neither in "+
				"an annotation's key", key))
		}
	}
	return nil
}

// AnnotationValues is PlainValues, except that Juju stores an empty annotation as none.
func AnnotationValues(live map[string]string, stored shim.Value) map[string]RemoteValue {
	values := PlainValues(live)
	for key, value := range stored.Map() {
		if _, exists := live[key]; !exists && value == "" {
			values[key] = RemoteValue{}
		}
	}
	return values
}

// PlanAnnotations plans the attribute annotations.
func PlanAnnotations(_ context.Context, op *Operation) error {
	op.PlanMap("annotations", MapRules{Live: func() map[string]RemoteValue {
		return AnnotationValues(op.PriorState.At("annotations").Map(), op.Config.At("annotations"))
	}})
	return nil
}
