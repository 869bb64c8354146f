package juju

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// Terraform plans a replacement twice: with the stored object, and then without it.
// A tainted object gets only the second call, and -replace shows nothing in the first.

func (r *resource) customizeDiff(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	op := r.begin(ctx, meta)
	defer op.recoverPanic()
	ctx, cancel := op.withTimeout(ctx, "read")
	defer cancel()
	if op.Prior.Null() {
		r.planCreate(ctx, op)
		return nil
	}
	for name, attribute := range r.Schema {
		if attribute.DiffSuppressFunc != nil && op.Config.At(name).Known() && !slices.Contains(d.GetChangedKeysPrefix(name), name) {
			op.Keep(name)
		}
	}
	r.planUpdate(ctx, op)
	return nil
}

func (r *resource) planCreate(ctx context.Context, op *operation) {
	if r.Plan != nil {
		if err := r.Plan(ctx, op); err != nil {
			op.failPlan(err, pastChecks)
			return
		}
	}
	stored, replacing := op.Replaced(ctx, func(stored shim.Value) bool {
		name := r.Name(stored)
		return r.Tainted == nil && name != "" && name == r.Name(op.State) && (!r.InModel || inSameModel(op.Config, stored))
	})
	if !replacing && r.Tainted != nil {
		stored, replacing = r.Tainted(ctx, op)
	}
	if replacing && !r.planReplacement(ctx, op, stored, nil) {
		return
	}
	op.replacing = replacing
	r.check(ctx, op)
}

func (r *resource) planUpdate(ctx context.Context, op *operation) {
	var err error
	if r.InModel {
		err = op.planModel(ctx)
	}
	if err == nil && r.Plan != nil {
		err = r.Plan(ctx, op)
	}
	if err != nil {
		op.failPlan(err, pastChecks)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.Schema)) {
		if r.Schema[name].ForceNew && op.Changes(name) {
			op.Replace(name)
		}
	}
	if r.Applications != nil {
		for _, application := range r.Applications(op.Prior) {
			if op.run.notes.has(fact{applicationReplaced, storedModel(op.Prior), application}) {
				op.Replace("id")
			}
		}
	}
	if op.Memory.Removing {
		r.planUnfinishedRemoval(ctx, op)
	}
	switch causes := op.Replacements(); {
	case len(causes) > 0:
		r.planReplacement(ctx, op, op.Prior, causes)
	case !op.State.Same(op.Prior):
		r.check(ctx, op)
	}
}

// planUnfinishedRemoval replaces an object that is half removed, unless the plan only changes how to remove it.
// It looks for itself: Juju may never have heard of the removal, and a plan need not follow a refresh.
func (r *resource) planUnfinishedRemoval(ctx context.Context, op *operation) {
	look := *op
	look.Exchange = op.Scratch()
	err := errSettingsUnknown
	if op.run.controller != nil {
		err = r.read(ctx, &look)
	}
	if err != nil {
		op.fail("plan", fmt.Errorf("finding out what became of an earlier run's removal: %w", err))
		return
	}
	if op.Memory.Removing = look.Memory.Removing; !op.Memory.Removing {
		return
	}
	op.Warn("", "Juju is still removing "+op.subject(), "An earlier run began to delete it, and that cannot be undone.")
	if !op.State.Has("force_destroy") || !op.Changes("force_destroy", "force_no_wait", "keep_storage", "timeouts") {
		op.Replace("id")
	}
}

// planReplacement reports whether the replacement may go ahead.
func (r *resource) planReplacement(ctx context.Context, op *operation, stored shim.Value, causes []string) bool {
	if r.Storage != nil && !r.guard(ctx, op, stored, causes) {
		return false
	}
	if r.Replaced != nil {
		r.Replaced(ctx, op, stored)
	}
	return true
}

// keepIf plans no change at path if the stored and the written text are both known and equal.
func (op *operation) keepIf(path string, equal func(written, stored string) bool) {
	if written := op.State.At(path); !op.Prior.Null() && written.Known() && equal(written.String(), op.Prior.At(path).String()) {
		op.Keep(path)
	}
}

// leaveOpen plans the whole of a collection as unknown while part of it is,
// since it may yet turn out to mean the stored one, which is spelled another way.
func (op *operation) leaveOpen(path string) {
	if !op.Config.At(path).Known() {
		op.SetExactly(path, shim.Unknown)
	}
}

// planUnreadable replaces the object when a create-only input that Juju never
// reveals changes. After an import the state lacks it, so the plan's is recorded in place.
func (op *operation) planUnreadable(paths ...string) {
	for _, path := range paths {
		switch {
		case op.Prior.Null(), !op.Changes(path):
		case op.Memory.Imported && op.Prior.At(path).Blank():
			op.Warn(path, "Cannot verify "+path+" of imported "+op.subject(),
				"Juju does not reveal it. The plan's value is recorded, and nothing changes in Juju.")
		default:
			op.Replace(path)
		}
	}
}

// storedModelAtPlan finds the model of the stored object, for a Plan that needs a fact from the controller.
func (op *operation) storedModelAtPlan(ctx context.Context, stored shim.Value) (*client.Model, error) {
	if op.run.controller == nil {
		return nil, errSettingsUnknown
	}
	if !stored.Has("model_uuid") { // a juju_model itself
		return op.ownModel(ctx, stored)
	}
	return op.run.controller.Model(ctx, storedModel(stored))
}
