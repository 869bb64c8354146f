package lifecycle

import (
	"context"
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
	// SameObject reports whether a tainted object is the one that op.Config describes.
	// Without it, that is the one with the same name in the same model.
	SameObject func(op *Operation, stored shim.Unplanned) bool
	// ShowLoss warns of what an update removes. A replacement needs none, since Resource.Target says what it removes.
	ShowLoss Func
	// OnReplace is called when the plan replaces a stored object.
	OnReplace func(ctx context.Context, op *Operation, stored shim.Value)
	// Check asks the controller whether the change would fail. It may be skipped, so nothing may depend on it.
	Check Func
	// CheckInNewModel takes the place of Check for a replacement whose model does not exist yet. op.Model is of no use there.
	CheckInNewModel func(ctx context.Context, op *Operation, model NewModel) error
}

// CustomizeDiff adapts the steps of a plan. Terraform plans a replacement twice: first with the stored object,
// and then as a creation. A tainted object gets only the second call.
func (r *Resource) CustomizeDiff(steps Diff) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		r.run(ctx, meta, "plan", func(ctx context.Context, op *Operation) error {
			defer op.Meta.Planned.applyRules(op)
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

// plan runs the Plan functions until one fails, and reports whether all succeeded.
func (d Diff) plan(ctx context.Context, op *Operation) bool {
	for _, plan := range d.Plan {
		if err := plan(ctx, op); err != nil {
			op.reportPlanErrors(err)
			return false
		}
	}
	return true
}

// planCreate also finds the stored object, if there is one, that the new one replaces. Terraform passes the Delete of
// that object the private state of this call.
func (d Diff) planCreate(ctx context.Context, op *Operation) {
	if !d.plan(ctx, op) {
		return
	}
	if op.resource.Target != nil {
		shownLossKey.Set(op.Request, shownLoss{Replacing: true, Allowed: op.allowsLossByAttribute()})
	}
	stored, secondCall := op.Replaced()
	if secondCall && !d.planSuccessor(ctx, op, stored) || !secondCall && !d.planAfterTaint(ctx, op) {
		return
	}
	if op.Replacing && !secondCall && op.Meta.Controller != nil {
		op.recordController()
	}
	d.check(ctx, op)
}

// planSuccessor handles the second plan call of a replacement. Terraform shows that call's errors, but discards its
// warnings.
func (d Diff) planSuccessor(ctx context.Context, op *Operation, stored shim.Value) bool {
	op.Replacing, op.predecessor = true, stored
	controllerKey.Set(op.Request, controllerKey.Get(op.FirstCall))
	loss, mayGoOn := d.planReplacement(ctx, op, stored, nil, false)
	if mayGoOn && !loss.IsEmpty() && !announcedKey.Get(op.FirstCall) {
		return op.guardUnannounced(ctx, stored, loss)
	}
	return mayGoOn
}

// planAfterTaint looks for the object that a new one replaces because it is tainted, or because its resource has a new address.
func (d Diff) planAfterTaint(ctx context.Context, op *Operation) bool {
	op.Meta.Planned.recordCreate(op)
	for _, stored := range op.FindUnplanned(ctx, func(stored shim.Unplanned) bool { return d.isSameObject(op, stored) }) {
		op.Replacing, op.predecessor = true, stored.Value
		if stored.Destroyed { // planDestroy has shown and guarded it
			d.onReplace(ctx, op, stored.Value)
		} else if _, mayGoOn := d.planReplacement(ctx, op, stored.Value, nil, op.firstToWarnOf(stored.Value)); !mayGoOn {
			return false
		}
	}
	if !op.Replacing && op.resource.Target != nil {
		op.warnOfOtherTainted(ctx)
	}
	return true
}

func (d Diff) isSameObject(op *Operation, stored shim.Unplanned) bool {
	if d.SameObject == nil {
		return op.hasNameOf(stored.Value)
	}
	return mayBeInSameModel(op.Config, stored.Value) && d.SameObject(op, stored)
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
	if op.followsApplication(op.PriorState) {
		op.ForceNew("id")
	}
	if op.Removing() {
		op.planUnfinishedRemoval(ctx)
	}
	causes := op.ForceNewPaths()
	requested := op.NamedByReplace()
	inPlace := !requested && op.planInPlace(ctx)
	changes := inPlace || requested || len(op.ForceNewPaths()) > 0 || !op.NewState.Equivalent(op.PriorState)
	if changes && !op.Refreshed() && op.Meta.Controller != nil {
		if err := op.verifyController(op.WithCheckLimit(ctx)); isWrongController(err) {
			op.ReportError("plan", err)
			return
		}
	}
	if inPlace {
		d.checkInPlace(ctx, op, causes)
		return
	}
	if causes = op.ForceNewPaths(); len(causes) > 0 || requested {
		announcedKey.Set(op.Request, true)
		d.planReplacement(ctx, op, op.PriorState, causes, true)
		return
	}
	op.Meta.Planned.kept.Add(r.Kind, op.PriorState.At("id").AsString())
	if changes && d.ShowLoss != nil {
		op.ReportError("plan", d.ShowLoss(ctx, op))
	}
	if changes {
		d.check(ctx, op)
	}
}

// followsApplication reports whether the plan replaces an application that a stored object cannot outlive.
func (op *Operation) followsApplication(stored shim.Value) bool {
	return slices.ContainsFunc(op.resource.applicationsOf(stored), func(name string) bool {
		return op.Meta.Planned.ReplacedApplications.Has(StoredModelRef(stored), name)
	})
}

// planReplacement returns what is removed with the stored object, and whether the replacement may go ahead.
func (d Diff) planReplacement(ctx context.Context, op *Operation, stored shim.Value, causes []string, warn bool) (client.Loss, bool) {
	loss, mayGoOn := client.Loss{}, true
	if op.resource.Target != nil {
		loss, mayGoOn = op.guardReplacement(ctx, stored, causes, warn)
	}
	if mayGoOn {
		d.onReplace(ctx, op, stored)
	}
	return loss, mayGoOn
}

func (d Diff) onReplace(ctx context.Context, op *Operation, stored shim.Value) {
	op.Meta.Planned.replaced.Add(op.resource.Kind, stored.At("id").AsString())
	if d.OnReplace != nil {
		d.OnReplace(ctx, op, stored)
	}
}

// ForceNewIfChanged replaces the object if the value at path changes. A value that is not known until apply is assumed to
// stay the same. If it does not, Terraform stops before the change, unless the type can replace it InPlace. Only an unknown
// name replaces the object.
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

// UsePriorOrUnknown plans an attribute that the configuration leaves to Juju.
func (op *Operation) UsePriorOrUnknown(path string) {
	if op.PriorState.IsNull() {
		op.SetExactly(path, shim.Unknown)
	} else {
		op.UsePrior(path)
	}
}

// AllKnown reports whether the configuration's values at the paths are wholly known.
func (op *Operation) AllKnown(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !op.Config.At(path).IsWhollyKnown() })
}

// MarkUnknownIfPartly plans a whole collection as unknown while one of its elements is. Once known, the collection may
// equal the prior value in another spelling. The plan must then use the prior value, and Terraform does not let an element
// that was already known change.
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
			"Juju does not report this value for an existing object, so the provider cannot compare it with the configuration. "+
				"The apply saves the configured value in the state, and changes nothing in Juju.")
	default:
		op.ForceNewIfChanged(path)
	}
}
