package lifecycle

import (
	"context"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// The loss guard enforces one rule: the plan lists everything that Juju will remove, and the apply never removes more. This
// file makes that list during the plan. client/gate.go holds the apply to it.

// shownLoss is what the plan said would be removed. Private state carries it to the Update or the Delete.
type shownLoss struct {
	Loss client.Loss `json:"loss,omitzero"`
	// Answered is false if the plan could not find out what would be removed.
	Answered bool `json:"answered,omitempty"`
	// Allowed is true if the user has accepted the loss of storage.
	Allowed bool `json:"allowed,omitempty"`
	// Replacing is true if the Delete is part of a replacement. Guarded is true if guardReplacement has checked it for this
	// same object.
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

// lossOf asks the controller what else is removed with a stored object. The result is empty if the object no longer exists,
// or if its type has no Target.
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

// planDestroy warns of what else is removed with a destroyed object. The user asked for that, so it is not refused.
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
		if op.Meta.Planned.createdKinds.Has(r.Kind) {
			op.planDeposed(ctx)
			return nil
		}
		allowed := op.allowsLossOf(ctx, stored)
		loss, err := op.lossOf(ctx, stored, op.sparesStorage(allowed))
		shownLossKey.Set(op.Request, shownLoss{Loss: loss, Answered: err == nil, Allowed: allowed})
		summary := "The plan destroys " + op.Subject()
		switch {
		case err != nil:
			op.AddWarning("", summary, describeUnknownLoss(err))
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
// apply, once the new object exists, and passes on nothing from the real plan. So the Delete may remove only what the last
// refresh recorded, and it checks for storage itself.
func (op *Operation) planDeposed(ctx context.Context) {
	loss, err := op.lossOf(WithOwnCheckLimit(ctx), op.PriorState, false)
	if op.resource.RecordedLoss != nil {
		if recorded := op.resource.RecordedLoss(op); recorded != nil {
			loss = loss.HeldTo(*recorded)
		}
	}
	allowed := op.Meta.Planned.createdKindsAllowingLoss.Has(op.resource.Kind)
	allowed = allowed || op.Removing() || op.followsApplication(op.PriorState)
	shownLossKey.Set(op.Request, shownLoss{Loss: loss, Answered: err == nil, Allowed: allowed, Replacing: true})
}

// recordCreatedKind tells planDeposed that this process has created an object, and so is an apply.
func (op *Operation) recordCreatedKind() {
	op.Meta.Planned.createdKinds.Add(op.resource.Kind)
	if op.allowsLossByAttribute() {
		op.Meta.Planned.createdKindsAllowingLoss.Add(op.resource.Kind)
	}
}

// sparesStorage reports whether the removal of a machine has to leave the units that hold storage.
func (op *Operation) sparesStorage(allowed bool) bool {
	return !allowed && op.PriorState.Has("force_destroy") && !op.PriorState.At("force_destroy").AsBool()
}

// guardReplacement shows what the replacement of a stored object removes, or refuses it if that includes storage. causes
// are the attributes that force the replacement, and warn says whether to add the warning. It reports whether the plan may
// go on.
func (op *Operation) guardReplacement(ctx context.Context, stored shim.Value, causes []string, warn bool) (client.Loss, bool) {
	ctx = WithOwnCheckLimit(ctx)
	allowed := op.allowsLossOf(ctx, stored) || op.wasRemoving()
	// If the object is replaced because its application is, the application's own plan has checked what is lost.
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
	if !op.wasRemoving() { // a removal under way cannot be stopped, and must not fail the plan that finishes it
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
		op.AddWarning("", summary, describeUnknownLoss(err))
	case !loss.IsEmpty():
		op.AddWarning("", summary, op.describeLoss(stored, loss)+describeRecreated(loss))
	}
	return loss, true
}

// wasRemoving is Removing for either call of a replacement.
func (op *Operation) wasRemoving() bool {
	return op.Removing() || op.FirstCall != nil && removingKey.Get(op.FirstCall)
}

// guardUnannounced handles a replacement for which Terraform shows no warning, as under replace_triggered_by. It goes
// ahead, unless it replaces a machine and so would remove units that other resources manage.
func (op *Operation) guardUnannounced(ctx context.Context, stored shim.Value, loss client.Loss) bool {
	shown := shownLossKey.Get(op.Request)
	if op.takesOthersUnits(stored, loss) && !shown.Allowed {
		op.refuseReplacement(ctx, stored, op.describeLoss(stored, loss)+
			"\n\nThose units belong to other resources, and Terraform would not show a warning about them for this kind of "+
			"replacement. To get a plan with the warning, run `terraform taint` on the machine first.", nil)
		return false
	}
	shown.Silent = true
	shownLossKey.Set(op.Request, shown)
	return true
}

func (op *Operation) takesOthersUnits(stored shim.Value, loss client.Loss) bool {
	return op.resource.Target(stored).Machine != "" && len(loss.Names[client.LostUnits]) > 0
}

// warnOfOtherTainted warns about the tainted objects whose name matches no new object, as when one is also renamed. The
// plan cannot tell which new object replaces them, nor whether that one sets allow_data_loss. So the Delete checks for
// storage.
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
