package lifecycle

import (
	"context"
	"fmt"
	"slices"
)

// Step is one part of a Create or an Update, and the top-level attributes that it applies. Until a step has succeeded, the
// state keeps the prior values of its attributes.
type Step struct {
	attributes []string
	apply      Func
}

// UpdateStep returns a step that runs when one of the attributes changes or, if it names none, always.
func UpdateStep(apply Func, attributes ...string) Step { return Step{attributes, apply} }

// StateOnly names attributes for which an update makes no call: only the provider reads them, or a change replaces the object.
func StateOnly(attributes ...string) Step { return Step{attributes: attributes} }

// WarnOnChange returns a step for an attribute that Juju takes only at creation, and that is not worth a replacement.
func WarnOnChange(attribute, detail string) Step {
	return UpdateStep(func(_ context.Context, op *Operation) error {
		firstAfterImport := op.Imported() && op.PriorState.At(attribute).IsEmpty()
		if !op.NewState.At(attribute).IsEmpty() && !firstAfterImport {
			op.AddWarning(attribute, "The new "+attribute+" of "+op.Subject()+" is only saved in the state", detail)
		}
		return nil
	}, attribute)
}

// RunSteps runs the steps that have something to do, in order, and stops at the first that fails.
func (op *Operation) RunSteps(ctx context.Context, steps []Step) error {
	op.pendingSteps = slices.DeleteFunc(slices.Clone(steps), func(s Step) bool {
		return s.apply == nil || len(s.attributes) > 0 && !op.HasChange(s.attributes...)
	})
	for len(op.pendingSteps) > 0 {
		step := op.pendingSteps[0]
		if err := step.apply(ctx, op); err != nil {
			if len(step.attributes) > 0 && AttributeOf(err) == "" && !op.Config.At(step.attributes[0]).IsEmpty() {
				err = AttributeError(step.attributes[0], err)
			}
			return err
		}
		op.pendingSteps = op.pendingSteps[1:]
	}
	return nil
}

// SkipSteps is for a Create that fails before it can run its steps: the state will not claim that they were done.
func (op *Operation) SkipSteps(steps []Step) { op.pendingSteps = steps }

// PendingAttributes lists the configured attributes that the steps have not applied, one for each step.
func (op *Operation) PendingAttributes() (attributes []string) {
	for _, step := range op.pendingSteps {
		if len(step.attributes) > 0 && !op.Config.At(step.attributes[0]).IsEmpty() {
			attributes = append(attributes, step.attributes[0])
		}
	}
	return attributes
}

// SetPartial is how a step records that it has applied part of an attribute's change. If a step that names the attribute
// then fails, the state gets this value in place of the prior one.
func (op *Operation) SetPartial(attribute string, value any) {
	if !slices.ContainsFunc(op.pendingSteps, func(s Step) bool { return slices.Contains(s.attributes, attribute) }) {
		panic(fmt.Sprintf("no pending step names the attribute %q", attribute))
	}
	if op.partial == nil {
		op.partial = map[string]any{}
	}
	op.partial[attribute] = value
}

// revertPendingSteps ends every operation, whether it succeeded, failed or panicked.
func (op *Operation) revertPendingSteps() {
	for _, step := range op.pendingSteps {
		if step.apply == nil {
			continue
		}
		for _, attribute := range step.attributes {
			op.UsePrior(attribute)
			if value, recorded := op.partial[attribute]; recorded {
				op.Set(attribute, value)
			}
		}
	}
}

// mustUpdateEveryAttribute panics, and so fails every test, if a change could be stored as applied without a step having seen it.
func (r *Resource) mustUpdateEveryAttribute() {
	mayChange := map[string]bool{}
	for name, attribute := range r.schema {
		mayChange[name] = (attribute.Optional || attribute.Required) && !attribute.ForceNew
	}
	for _, attribute := range r.ProtocolAttributes {
		mayChange[attribute.Name] = attribute.Optional && !attribute.WriteOnly
	}
	for name, changes := range mayChange {
		if changes && !slices.ContainsFunc(r.steps, func(s Step) bool { return slices.Contains(s.attributes, name) }) {
			panic(fmt.Sprintf("no update step of the %s names the attribute %q", r.Kind, name))
		}
	}
}
