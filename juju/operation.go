package juju

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// operation is one request about one object. Results go into its State.
type operation struct {
	*shim.Exchange
	run *run
	// model is set before Create, Read, Update, Delete, Check and Storage of a kind that is InModel.
	model *client.Model
	// importing is true in the Read that fills an imported object, which should take all that it finds.
	importing bool
	// replacing is true in the Check of an object that takes the place of a stored one.
	replacing bool
	// dying is true after a Read that found the object half removed.
	dying bool

	kind string
	name func(object shim.Value) string
}

func newOperation(ctx context.Context, meta any, kind string, name func(shim.Value) string) *operation {
	r, _ := meta.(*run)
	if r == nil {
		r = &run{checks: newCheckLimit()}
	}
	return &operation{Exchange: shim.From(ctx), run: r, kind: kind, name: name}
}

// nameAt names an object by the first of these attributes that is set.
func nameAt(paths ...string) func(shim.Value) string {
	return func(object shim.Value) string {
		for _, path := range paths {
			if name := object.At(path).String(); name != "" {
				return name
			}
		}
		return ""
	}
}

// subject is the object as a diagnostic names it: `application "db" in model "prod"`.
func (op *operation) subject() string {
	subject := op.kind
	if name := op.name(op.State); name != "" {
		subject += fmt.Sprintf(" %q", name)
	}
	model := ""
	if op.model != nil {
		model = op.model.Name
	} else if op.State.Has("model_uuid") {
		model = nameAt("model", "model_uuid")(op.State)
	}
	if model != "" {
		subject += fmt.Sprintf(" in model %q", model)
	}
	return subject
}

// text reads a string of the planned or stored object.
func (op *operation) text(path string) string { return op.State.At(path).String() }

// setID gives the object its ID. In Create it marks the point from which the object is kept in state.
func (op *operation) setID(parts ...string) { op.Set("id", strings.Join(parts, ":")) }

// created ends a Create. An object that may exist gets its ID in spite of the error, and the next Read settles it.
func (op *operation) created(err error, id ...string) error {
	if err == nil || client.IsUnconfirmed(err) {
		op.setID(id...)
	}
	return err
}

// splitID splits an ID of a form such as "MODEL:APPLICATION". The last part takes any further colons.
func splitID(id, form string) ([]string, error) {
	count := strings.Count(form, ":") + 1
	parts := strings.SplitN(strings.TrimSpace(id), ":", count)
	if len(parts) != count || slices.Contains(parts, "") {
		return nil, malformedID(id, form)
	}
	return parts, nil
}

func malformedID(id, form string) error {
	if strings.Contains(form, "MODEL:") {
		form += ", where MODEL is a model's UUID or name"
	}
	return fmt.Errorf("the ID %q is not of the form %s", id, form)
}

const (
	defaultReadTimeout  = 10 * time.Minute
	defaultWriteTimeout = 30 * time.Minute
)

// withTimeout applies the object's own timeouts. The SDK's copy of them is missing from state that upstream wrote.
func (op *operation) withTimeout(ctx context.Context, action string) (context.Context, context.CancelFunc) {
	limit := defaultWriteTimeout
	if action == "read" {
		limit = defaultReadTimeout
	}
	written, _ := time.ParseDuration(op.text("timeouts." + action))
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(written, limit))
	return ctx, op.run.untilInterrupt(cancel)
}

// step is one part of a Create or an Update, and the attributes that it brings about.
type step struct {
	paths []string
	do    func(context.Context) error
}

// on makes a step that runs when any of the space-separated paths changes.
func on(paths string, do func(context.Context) error) step { return step{strings.Fields(paths), do} }

// onlyRecorded makes a step that warns of a new value that Juju cannot take. An import leaves such values out, so a first one is no news.
func (op *operation) onlyRecorded(path, why string) step {
	return on(path, func(context.Context) error {
		if !op.State.At(path).Blank() && (!op.Memory.Imported || !op.Prior.At(path).Blank()) {
			op.Warn(path, "The new "+path+" of "+op.subject()+" is only recorded", why)
		}
		return nil
	})
}

// perform runs the steps that have something to do, in order. After a failure
// the state says of that step and the later ones what it said before.
func (op *operation) perform(ctx context.Context, steps []step) error {
	steps = slices.DeleteFunc(steps, func(s step) bool { return len(s.paths) > 0 && !op.Changes(s.paths...) })
	for i, s := range steps {
		if err := s.do(ctx); err != nil {
			op.abandon(steps[i:])
			if len(s.paths) > 0 && pathOf(err) == "" && !op.Config.At(s.paths[0]).Blank() {
				err = at(s.paths[0], err)
			}
			return err
		}
	}
	return nil
}

func (op *operation) abandon(steps []step) {
	for _, s := range steps {
		op.Keep(s.paths...)
	}
}

// selfRecording is an Update that may be half done when it fails. If any of the
// space-separated paths changes, do starts from their stored values and records what it achieves.
func (op *operation) selfRecording(paths string, do func(context.Context) error) []step {
	if !op.Changes(strings.Fields(paths)...) {
		return nil
	}
	op.Keep(strings.Fields(paths)...)
	return []step{{do: do}}
}
