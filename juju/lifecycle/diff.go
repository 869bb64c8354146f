package lifecycle

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// Diff names the steps of a resource's CustomizeDiff, in the order in which they run. Any may be left out.
type Diff struct {
	// Plan corrects op.NewState, the proposed object, with UsePrior, Set and ForceNew.
	// Terraform plans again during apply, and a value that was known the first time must not change.
	Plan []Func
	// SameObject reports whether a stored object that may be tainted is the one that op.Config describes.
	// Without it, that is the one with the same name in the same model.
	SameObject func(ctx context.Context, op *Operation, stored shim.Value) bool
	// Storage lists the storage that a replacement would destroy, for which it is refused.
	Storage func(ctx context.Context, op *Operation, model *client.Model, stored shim.Value) ([]string, error)
	// OnReplace is called when the plan replaces a stored object.
	OnReplace func(ctx context.Context, op *Operation, stored shim.Value)
	// Check asks the controller whether the change would fail. It may be skipped, so nothing may depend on it.
	Check Func
}

// CustomizeDiff adapts the steps of a plan. Terraform plans a replacement twice: first with the stored object,
// and then as a creation. With -replace the first call looks like any other, and a tainted object gets only the second.
func (r *Resource) CustomizeDiff(steps Diff) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		r.run(ctx, meta, "plan", func(ctx context.Context, op *Operation) error {
			if op.PriorState.IsNull() {
				steps.planCreate(ctx, op)
			} else {
				op.usePriorWhereSuppressed(d)
				steps.planUpdate(ctx, op)
			}
			return nil
		})
		return nil
	}
}

// usePriorWhereSuppressed makes NewState agree with what each DiffSuppressFunc has decided.
func (op *Operation) usePriorWhereSuppressed(d *schema.ResourceDiff) {
	for name, attribute := range op.resource.schema {
		if attribute.DiffSuppressFunc != nil && op.Config.At(name).IsWhollyKnown() &&
			!slices.Contains(d.GetChangedKeysPrefix(name), name) {
			op.UsePrior(name)
		}
	}
}

// plan runs every Plan function, and reports whether all succeeded.
func (d Diff) plan(ctx context.Context, op *Operation) bool {
	var faults []error
	for _, plan := range d.Plan {
		faults = append(faults, plan(ctx, op))
	}
	err := errors.Join(faults...)
	op.reportPlanErrors(err)
	return err == nil
}

func (d Diff) planCreate(ctx context.Context, op *Operation) {
	if !d.plan(ctx, op) {
		return
	}
	stored, replacing := op.Replaced(ctx, func(stored shim.Value) bool { return d.isSameObject(ctx, op, stored) })
	if replacing && !d.planReplacement(ctx, op, stored, nil) {
		return
	}
	op.Replacing = replacing
	d.check(ctx, op)
}

func (d Diff) isSameObject(ctx context.Context, op *Operation, stored shim.Value) bool {
	r := op.resource
	if r.InModel && !mayBeInSameModel(op.Config, stored) {
		return false
	}
	if d.SameObject != nil {
		return d.SameObject(ctx, op, stored)
	}
	return r.Name(stored) != "" && r.Name(stored) == r.Name(op.NewState)
}

func (d Diff) planUpdate(ctx context.Context, op *Operation) {
	r := op.resource
	if r.InModel {
		if err := op.planModel(ctx); err != nil {
			op.reportPlanErrors(err)
			return
		}
	}
	if !d.plan(ctx, op) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(r.schema)) {
		if r.schema[name].ForceNew {
			op.ForceNewIfChanged(name)
		}
	}
	for _, application := range r.applicationsOf(op.PriorState) {
		if op.Meta.Planned.ReplacedApplications.Has(StoredModelRef(op.PriorState), application) {
			op.ForceNew("id")
		}
	}
	if op.Removing() {
		op.planUnfinishedRemoval(ctx)
	}
	switch causes := op.ForceNewPaths(); {
	case len(causes) > 0:
		d.planReplacement(ctx, op, op.PriorState, causes)
	case !op.NewState.Equivalent(op.PriorState):
		d.check(ctx, op)
	}
}

// planReplacement reports whether the replacement may go ahead.
func (d Diff) planReplacement(ctx context.Context, op *Operation, stored shim.Value, causes []string) bool {
	if d.Storage != nil && !d.guard(ctx, op, stored, causes) {
		return false
	}
	if d.OnReplace != nil {
		d.OnReplace(ctx, op, stored)
	}
	return true
}

// ForceNewIfChanged replaces the object if the value at path changes. A value that is not known until apply is taken
// to stay the same, and if it does not, Terraform stops before the change. Only an unknown name replaces the object.
func (op *Operation) ForceNewIfChanged(path string) {
	if op.HasChange(path) && (path == "name" || op.NewState.At(path).IsWhollyKnown()) {
		op.ForceNew(path)
	}
}

// UsePriorIf plans no change to a string whose planned value is known and means the same as the prior one.
func (op *Operation) UsePriorIf(path string, equal func(planned, prior string) bool) {
	planned := op.NewState.At(path)
	if !op.PriorState.IsNull() && planned.IsWhollyKnown() && equal(planned.AsString(), op.PriorState.At(path).AsString()) {
		op.UsePrior(path)
	}
}

// MarkUnknownIfPartly plans a whole collection as unknown while one of its elements is. Once known, it may
// turn out to mean the prior value, spelled another way, and Terraform lets no known element change then.
func (op *Operation) MarkUnknownIfPartly(path string) {
	if !op.Config.At(path).IsWhollyKnown() {
		op.SetExactly(path, shim.Unknown)
	}
}

// PlanCreateOnly replaces the object when an input changes that Juju takes only at creation and never reveals.
// An imported object's state lacks that input, so the first value is recorded without a replacement.
func (op *Operation) PlanCreateOnly(path string) {
	switch {
	case op.PriorState.IsNull(), !op.HasChange(path):
	case op.Imported() && op.PriorState.At(path).IsEmpty():
		op.AddWarning(path, "Cannot verify "+path+" of imported "+op.Subject(),
			"Juju does not reveal it. The plan's value is recorded, and nothing changes in Juju.")
	default:
		op.ForceNewIfChanged(path)
	}
}
