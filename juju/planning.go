package juju

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/client/transport"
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

const (
	skipChecksVariable = "JUJU_SKIP_PLAN_CHECKS"
	pastChecks         = "To destroy all the same, run `terraform destroy -refresh=false`. " +
		"To skip the plan's checks, set " + skipChecksVariable + "=true."
)

// newCheckLimit bounds each question of a plan check, and stops asking after one that went unanswered.
func newCheckLimit() *transport.AnswerLimit { return transport.NewAnswerLimit(5 * time.Second) }

// checksSkipped leaves it to check to report a malformed value.
func checksSkipped() bool {
	skip, _ := switchedOn(skipChecksVariable)
	return skip
}

func (op *operation) failPlan(err error, advice string) {
	for _, fault := range separate(err) {
		op.fail("plan", fault, advice)
	}
}

func (r *resource) check(ctx context.Context, op *operation) {
	skip, err := switchedOn(skipChecksVariable)
	op.fail("plan", err)
	if skip || err != nil || r.Check == nil || op.run.controller == nil {
		return
	}
	limit := op.run.checks
	if op.replacing {
		limit = newCheckLimit()
	}
	ctx = limit.On(ctx)
	if r.InModel {
		written := op.Config.At(writtenModel(op.Config))
		if !written.Known() {
			return // Terraform plans again during apply
		}
		op.model, err = op.run.controller.Model(ctx, written.String())
		if err == nil && op.run.notes.has(fact{what: modelReplaced, model: op.model.UUID}) {
			return
		}
	}
	if err == nil {
		err = r.Check(ctx, op)
	}
	switch {
	case client.IsGone(err), client.IsDenied(err): // an earlier step of the apply may change either
	case !client.IsUnanswered(err) && !errors.Is(err, client.ErrNoMetadata):
		op.failPlan(err, pastChecks)
	case op.replacing:
		op.failPlan(fmt.Errorf("the plan replaces it, and the new one could not be checked before the old one is destroyed: %w", err), pastChecks)
	}
}

// warnTaken is a Check's way to say that Create will meet a namesake. It may be the very object that is being replaced.
func (op *operation) warnTaken(id string) {
	if op.Prior.Null() && !op.replacing {
		op.Warn("", "The name of "+op.subject()+" is taken", "Unless this plan removes the other one first, the apply will fail. "+takenAdvice(id))
	}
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
		return op.run.controller.Model(ctx, stored.At("id").String())
	}
	return op.run.controller.Model(ctx, storedModel(stored))
}

// listed shortens a list for a diagnostic.
func listed(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
