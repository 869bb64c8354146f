package lifecycle

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// This file is the plan's half of one rule: the plan shows everything that goes, and the apply never exceeds that.
// The other half is the gate in package client.

// shownLoss travels from a plan to the Update or the Delete that carries it out.
type shownLoss struct {
	Loss client.Loss `json:"loss,omitzero"`
	// Answered is false if the plan could not find out what goes.
	Answered bool `json:"answered,omitempty"`
	// Allowed is true if the user has accepted the loss of storage.
	Allowed bool `json:"allowed,omitempty"`
	// Replacing is true if the object makes room for another. Guarded is true if the plan judged that for this very object.
	Replacing bool `json:"replacing,omitempty"`
	Guarded   bool `json:"guarded,omitempty"`
	// Silent is true if Terraform did not show the plan's warning, so that the Delete repeats it.
	Silent bool `json:"silent,omitempty"`
}

const (
	shownLossKey shim.PrivateKey[shownLoss] = "shown"
	// announcedKey tells the second plan call of a replacement that the first one has warned of it.
	announcedKey shim.PrivateKey[bool] = "announced"
)

// lossOf asks what goes with a stored object. Nothing goes with one that is gone, or whose type has no Target.
func (op *Operation) lossOf(ctx context.Context, stored shim.Value, spareStorage bool) (client.Loss, error) {
	if op.resource.Target == nil {
		return client.Loss{}, nil
	}
	model, err := op.ModelOf(ctx, stored)
	var loss client.Loss
	if err == nil {
		target := op.resource.Target(stored)
		target.SpareStorage = spareStorage
		loss, err = model.LossOf(ctx, target)
	}
	if client.IsNotFound(err) {
		return client.Loss{}, nil
	}
	return loss, err
}

// planDestroy warns of what else goes with an object that the user takes out. That is a request, so it is not refused.
func (r *Resource) planDestroy(ctx context.Context, meta any) {
	r.run(ctx, meta, "plan the removal of", func(ctx context.Context, op *Operation) error {
		if op.Meta.Controller == nil {
			return nil
		}
		defer op.Meta.Planned.applyRules(op)
		ctx, stored := op.WithCheckLimit(ctx), op.PriorState
		if err := op.verifyController(ctx); isWrongController(err) {
			return err
		}
		op.Meta.Planned.destroyed.Add(r.Kind, stored.At("id").AsString())
		if r.Target == nil {
			return nil
		}
		if op.Meta.Planned.applied.Has(r.Kind) {
			op.planDeposed(ctx)
			return nil
		}
		allowed := op.allowsLossOf(ctx, stored)
		loss, err := op.lossOf(ctx, stored, op.sparesStorage(allowed))
		shownLossKey.Set(op.Request, shownLoss{Loss: loss, Answered: err == nil, Allowed: allowed})
		summary := "The plan destroys " + op.Subject()
		switch {
		case err != nil:
			op.AddWarning("", summary, fmt.Sprintf("The controller did not say what goes with it (%v).", err))
		case !loss.IsEmpty() || len(loss.Spared) > 0:
			op.AddWarning("", summary, op.describeLoss(stored, loss))
		}
		op.recordLoss(ctx, stored, loss)
		if storage := op.unacceptedStorage(ctx, stored, loss); !allowed && len(storage) > 0 {
			op.refuseIfCreatedAgain(ctx, loss)
		}
		return nil
	})
}

// planDeposed is for the old object of a replacement with create_before_destroy. Terraform plans its destroy afresh during
// apply, once the new object exists, and passes on nothing from the real plan. So the Delete is held to what the refresh
// recorded, and guards the storage as it does for any replacement that no plan has judged.
func (op *Operation) planDeposed(ctx context.Context) {
	loss, err := op.lossOf(WithOwnCheckLimit(ctx), op.PriorState, false)
	if op.resource.RecordedLoss != nil {
		if recorded := op.resource.RecordedLoss(op); recorded != nil {
			loss = loss.HeldTo(*recorded)
		}
	}
	allowed := op.Meta.Planned.appliedWithAllowance.Has(op.resource.Kind)
	allowed = allowed || op.Removing() || op.followsApplication(op.PriorState)
	shownLossKey.Set(op.Request, shownLoss{Loss: loss, Answered: err == nil, Allowed: allowed, Replacing: true})
}

// recordApplied tells planDeposed that this process has created an object, and so is an apply.
func (op *Operation) recordApplied() {
	op.Meta.Planned.applied.Add(op.resource.Kind)
	if op.allowsLossByAttribute() {
		op.Meta.Planned.appliedWithAllowance.Add(op.resource.Kind)
	}
}

// sparesStorage reports whether the removal of a machine has to leave the units that hold storage.
func (op *Operation) sparesStorage(allowed bool) bool {
	return !allowed && op.PriorState.Has("force_destroy") && !op.PriorState.At("force_destroy").AsBool()
}

// guardReplacement shows what the replacement of a stored object removes, or refuses it if that includes storage.
// causes are the attributes that replace it, and warn says whether to add the warning. It reports whether the plan may go on.
func (op *Operation) guardReplacement(ctx context.Context, stored shim.Value, causes []string, warn bool) (client.Loss, bool) {
	ctx = WithOwnCheckLimit(ctx)
	allowed := op.allowsLossOf(ctx, stored) || op.wasRemoving()
	// An object that is replaced along with its application takes nothing that the application's own guard has not judged.
	allowed = allowed || op.followsApplication(stored)
	loss, err := op.lossOf(ctx, stored, false)
	previous := shownLossKey.Get(op.Request)
	shownLossKey.Set(op.Request, shownLoss{
		Loss: client.JoinLosses(previous.Loss, loss), Answered: err == nil, Allowed: allowed, Replacing: true, Guarded: true,
	})
	var problem string
	switch {
	case allowed:
	case err != nil:
		problem = op.storageAtRisk(stored, err)
	case len(op.unacceptedStorage(ctx, stored, loss)) > 0:
		problem = "It holds storage that would be lost. " + op.describeLoss(stored, loss)
	}
	if problem != "" {
		op.refuseReplacement(ctx, stored, problem, causes)
		return loss, false
	}
	if !op.wasRemoving() { // nothing can stop that, and `terraform destroy` has to get past this plan to finish it
		op.recordLoss(ctx, stored, loss)
	}
	if op.resource.Target(stored).Machine != "" {
		for _, unit := range loss.Names[client.LostUnits] {
			op.Meta.Planned.unitsOfReplacedMachines.Add(StoredModelRef(stored), unit)
		}
	}
	switch summary := "The plan replaces " + op.subjectOf(stored); {
	case !warn:
	case err != nil:
		op.AddWarning("", summary, fmt.Sprintf("The controller did not say what goes with it (%v).", err))
	case !loss.IsEmpty():
		op.AddWarning("", summary, op.describeLoss(stored, loss)+madeAgain(loss))
	}
	return loss, true
}

// wasRemoving is Removing for either call of a replacement.
func (op *Operation) wasRemoving() bool {
	return op.Removing() || op.FirstCall != nil && removingKey.Get(op.FirstCall)
}

// storageAtRisk is for a controller that does not answer. Only an application's state tells whether it holds storage.
func (op *Operation) storageAtRisk(stored shim.Value, err error) string {
	if !stored.Has("allow_data_loss") {
		return ""
	}
	if !stored.Has("storage") {
		return fmt.Sprintf("The controller did not say whether it holds storage (%v), which would be lost.", err)
	}
	var stores []string
	for _, store := range stored.At("storage").List() {
		stores = append(stores, store.At("label").AsString())
	}
	if len(stores) == 0 {
		return ""
	}
	return "It holds storage that would be lost: " + strings.Join(stores, ", ") + "."
}

func (op *Operation) refuseReplacement(ctx context.Context, stored shim.Value, problem string, causes []string) {
	cause := "The plan replaces it because it is tainted, is named by -replace or replace_triggered_by, " +
		"or has a new address and no `moved` block."
	if causes = slices.DeleteFunc(slices.Clone(causes), func(path string) bool { return path == "id" }); len(causes) > 0 {
		cause = "The plan replaces it because of a change to " + displayPath(strings.Join(causes, ", ")) + "."
	}
	op.AddError("", "Refusing to replace "+op.subjectOf(stored),
		problem+"\n\n"+cause+"\n\nIf it is tainted but sound, run `terraform untaint`. "+op.howToAllow(ctx, stored))
}

// guardUnannounced handles a replacement of which no warning could be shown, as under replace_triggered_by.
// An object may take along what belongs to it, but a machine may not take other resources' units in silence.
func (op *Operation) guardUnannounced(ctx context.Context, stored shim.Value, loss client.Loss) bool {
	shown := shownLossKey.Get(op.Request)
	if op.takesOthersUnits(stored, loss) && !shown.Allowed {
		op.refuseReplacement(ctx, stored, op.describeLoss(stored, loss)+
			"\n\nTerraform shows no warning for this kind of replacement. It does show one after `terraform taint`.", nil)
		return false
	}
	shown.Silent = true
	shownLossKey.Set(op.Request, shown)
	return true
}

func (op *Operation) takesOthersUnits(stored shim.Value, loss client.Loss) bool {
	return op.resource.Target(stored).Machine != "" && len(loss.Names[client.LostUnits]) > 0
}

// warnOfOtherTainted shows what goes with the tainted objects that no name leads to, as when one is also renamed. The plan
// cannot tell which new object succeeds them, and so whether it allows a loss of storage. That is left to the Delete.
func (op *Operation) warnOfOtherTainted(ctx context.Context) {
	if !op.Meta.plansDestroys { // an object that is being destroyed would look the same
		return
	}
	for _, tainted := range op.FindUnplanned(ctx, func(o shim.Unplanned) bool { return o.Refreshed && !o.Destroyed }) {
		loss, err := op.lossOf(WithOwnCheckLimit(ctx), tainted.Value, false)
		shown := shownLossKey.Get(op.Request)
		shown.Loss, shown.Answered = client.JoinLosses(shown.Loss, loss), err == nil
		shownLossKey.Set(op.Request, shown)
		if !loss.IsEmpty() && op.firstToWarnOf(tainted.Value) {
			op.AddWarning("", "The plan replaces "+op.subjectOf(tainted.Value), op.describeLoss(tainted.Value, loss))
		}
	}
}

func (op *Operation) firstToWarnOf(stored shim.Value) bool {
	_, warned := op.Meta.Planned.warned.LoadOrStore([2]string{op.resource.Kind, stored.At("id").AsString()}, true)
	return !warned
}

func (op *Operation) describeLoss(stored shim.Value, loss client.Loss) string {
	var parts []string
	if !loss.IsEmpty() {
		parts = append(parts, "These go with it:", loss.String())
	}
	if len(loss.Spared) > 0 {
		parts = append(parts, DescribeSpared(loss.Spared))
	}
	if len(loss.Names[client.LostStorage]) > 0 && stored.Has("keep_storage") && stored.At("keep_storage").AsBool() {
		parts = append(parts, keptStorage)
	}
	if len(loss.Names[client.LostConsumers]) > 0 && op.resource.InModel {
		parts = append(parts, "Juju does not remove an offer that has a consumer. Unless this plan also removes or replaces each "+
			"consumer's integration, or allow_force_destroy is set on the offer, the apply stops there.")
	}
	return strings.Join(parts, "\n\n")
}

const keptStorage = "keep_storage is set, so the storage is only detached, unless it cannot outlive its machine."

// DescribeSpared explains why a machine stays although its resource is destroyed.
func DescribeSpared(units []string) string {
	return fmt.Sprintf("The machine leaves the state but stays in Juju, because these units stay on it: %s. "+
		"Juju removes it along with "+
		"its last unit. A unit with storage is removed by its own application's change, or if force_destroy or allow_data_loss "+
		"has been applied to the machine.", strings.Join(units, ", "))
}

func madeAgain(loss client.Loss) string {
	for _, kind := range []client.LossKind{client.LostApplications, client.LostRelations, client.LostOffers, client.LostGrants} {
		if len(loss.Names[kind]) > 0 {
			return "\n\nThose that refer to this resource, through the same provider block, are made again in the same apply."
		}
	}
	return ""
}
