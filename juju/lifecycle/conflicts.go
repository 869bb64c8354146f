package lifecycle

import (
	"context"
	"slices"
	"sync"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/shim"
)

// rule finds a conflict between the changes of two resources that Terraform may plan in either order. Every rule runs after
// each resource's plan, so the order does not matter. A rule reports through the operation that it is given, and returns
// true once it need not run again.
type rule func(reporter *Operation) bool

func (p *PlannedChanges) addRule(r rule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, r)
}

func (p *PlannedChanges) applyRules(reporter *Operation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = slices.DeleteFunc(p.rules, func(r rule) bool { return r(reporter) })
}

// recordLoss tells other resources which units and machines this one's change removes.
func (op *Operation) recordLoss(ctx context.Context, stored shim.Value, loss client.Loss) {
	if !op.resource.InModel || op.resource.Target == nil {
		return
	}
	planned, model := &op.Meta.Planned, op.identityOf(ctx, stored).UUID
	machine := op.resource.Target(stored).Machine
	planned.removesFromModel.Store(true)
	for _, unit := range loss.Names[client.LostUnits] {
		planned.leavingUnits.Add(model, unit)
		if machine != "" {
			planned.unitsOfLeavingMachines.Add(model, unit)
		}
	}
	for _, id := range loss.Names[client.LostMachines] {
		planned.leavingMachines.Add(model, id)
	}
	if machine != "" && len(loss.Spared) == 0 {
		planned.leavingMachines.Add(model, machine)
	}
}

// NeedMachine refuses the plan if another of its changes removes a machine on which this one puts a unit or a container.
// Terraform does not order the two, so the apply would fail or succeed by chance.
func (op *Operation) NeedMachine(ctx context.Context, id string) {
	attribute := ModelAttribute(op.Config)
	if ChecksSkipped() || op.Meta.Controller == nil || !op.Config.At(attribute).IsWhollyKnown() {
		return
	}
	planned, subject, ref := &op.Meta.Planned, op.Subject(), op.Config.At(attribute).AsString()
	var (
		model   *client.Model
		machine client.Machine
	)
	find := func(ctx context.Context) (err error) {
		ctx = op.WithCheckLimit(ctx)
		if model, err = op.Meta.Controller.Model(ctx, ref); err == nil {
			machine, err = model.Machine(ctx, id)
		}
		return err
	}
	// Under lazy_api the controller is not asked until the plan removes something, which may be after this object's own
	// plan has ended.
	findLater := sync.OnceValue(func() error { return find(context.WithoutCancel(ctx)) })
	lazy := !op.MayAsk()
	if !lazy && find(ctx) != nil {
		return // the plan checks report that
	}
	leaves := func(u client.Unit) bool { return planned.leavingUnits.Has(model.UUID, u.Name) }
	stays := func(u client.Unit) bool { return !u.Dying && !leaves(u) }
	planned.addRule(func(reporter *Operation) bool {
		if lazy && (!planned.removesFromModel.Load() || findLater() != nil) {
			return false
		}
		holds := func(container string) bool { return !planned.leavingMachines.Has(model.UUID, container) }
		occupied := slices.ContainsFunc(machine.Units, stays) || slices.ContainsFunc(machine.Containers, holds)
		emptied := slices.ContainsFunc(machine.Units, leaves) && !occupied
		var cause string
		switch {
		case emptied:
			cause = "Juju removes machine " + id + " along with its last unit, which this plan removes"
		case planned.leavingMachines.Has(model.UUID, id):
			cause = "This plan removes machine " + id
		default:
			return false
		}
		reporter.AddError("", "Cannot plan "+subject, cause+", so no new unit or container can be placed on it. Name another "+
			"machine, or replace the juju_machine too (with -replace or `terraform taint`), or add the new unit in one apply and "+
			"do the removal in the next.\n\n"+
			skipChecksAdvice)
		return true
	})
}

// refuseIfCreatedAgain guards an object with storage whose resource has a new address and no `moved` block.
// Terraform plans that as an unrelated destroy and create, although the user did not mean to destroy anything.
func (op *Operation) refuseIfCreatedAgain(ctx context.Context, loss client.Loss) {
	stored := op.PriorState
	key := [2]string{op.resource.Kind, op.resource.Name(stored)}
	summary := "Refusing to replace " + op.Subject()
	detail := "It holds storage that would be lost. " + op.describeLoss(stored, loss) + "\n\nThe plan replaces it because its " +
		"resource has a new address and no `moved` block. Add a `moved` block to keep it. " + op.howToAllow(ctx, stored)
	op.Meta.Planned.addRule(func(reporter *Operation) bool {
		refused := slices.ContainsFunc(op.Meta.Planned.newObjects[key], func(created shim.Value) bool {
			return !op.resource.InModel || mayBeInSameModel(created, stored)
		})
		if refused {
			reporter.AddError("", summary, detail)
		}
		return refused
	})
}

// recordCreate notes a new object for refuseIfCreatedAgain, unless it accepts the loss.
func (p *PlannedChanges) recordCreate(op *Operation) {
	if !op.NewState.Has("allow_data_loss") || op.allowsLossByAttribute() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.newObjects == nil {
		p.newObjects = map[[2]string][]shim.Value{}
	}
	key := [2]string{op.resource.Kind, op.resource.Name(op.NewState)}
	p.newObjects[key] = append(p.newObjects[key], op.Config)
}

// hasNameOf reports whether a new object has the name of a stored one, in what may be the same model.
func (op *Operation) hasNameOf(stored shim.Value) bool {
	r := op.resource
	return r.Name(stored) != "" && r.Name(stored) == r.Name(op.NewState) && (!r.InModel || mayBeInSameModel(op.Config, stored))
}
