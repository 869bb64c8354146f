package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// Scale gives an application the wanted units. New units are added before old ones go, and it returns when the old ones are
// gone. If that would remove more than the plan listed, it changes nothing.
func (m *Model) Scale(ctx context.Context, application string, layout Layout, how Removal) error {
	if !m.Kubernetes() { // a unit that has no machine yet would look misplaced
		if _, err := m.awaitMachines(ctx, application); err != nil {
			return err
		}
	}
	units, err := m.freshUnits(ctx, application)
	if err != nil {
		return err
	}
	layout.Kubernetes = m.Kubernetes()
	add, remove := layout.Rearrange(units)
	if slices.ContainsFunc(remove, func(u Unit) bool { return !how.Shown.has(LostUnits, u.Name) }) {
		// The leader may have changed since the plan chose the units, and the plan's choice stands.
		layout.Expendable = slices.Concat(layout.Expendable, how.Shown.Names[LostUnits])
		add, remove = layout.Rearrange(units)
	}
	permit, err := m.gate(ctx, unitsTarget(remove), how)
	switch {
	case err != nil:
		return err
	case m.Kubernetes():
		return permit.scaleApplication(ctx, application, layout.Count)
	}
	if movesAll := len(add) > 0 && len(remove) > 0 && len(remove) == len(units); movesAll && !how.MayMoveAll {
		if loss := permit.inventory.lossOf(unitsTarget(remove)); len(loss.Names[LostStorage]) > 0 {
			return fmt.Errorf("the units that the plan would have kept no longer exist, so the application would lose all of its "+
				"storage (%s). Run `terraform plan` again, and review what it removes",
				strings.Join(loss.Names[LostStorage], ", "))
		}
	}
	for _, directive := range add {
		if units, err = m.addUnit(ctx, application, directive, units); err != nil {
			return err
		}
	}
	if len(add) > 0 { // that took time, so the gate asks again
		if permit, err = m.gate(ctx, unitsTarget(remove), how); err != nil {
			return err
		}
	}
	if permit, err = permit.onceUnitsRun(ctx, unitsTarget(remove)); err != nil {
		return err
	}
	if err := permit.removeUnits(ctx, unitsTarget(remove), remove, ownStorage); err != nil {
		return err
	}
	return m.removeReleasedMachines(ctx, how.Shown)
}

func unitsTarget(units []Unit) Target {
	target := Target{Units: []string{}}
	for _, unit := range units {
		target.Units = append(target.Units, unit.Name)
	}
	return target
}

// ownStorage is for a removal by the application's own change, in which Removal.KeepStorage alone decides.
func ownStorage(Unit) (bool, error) { return true, nil }

// addUnit adds one unit, and returns it together with the units in before. Units are added one at a time so that, if
// the reply is lost, a unit that is not in before shows that the request took effect.
func (m *Model) addUnit(ctx context.Context, application, directive string, before []Unit) ([]Unit, error) {
	args := params.AddApplicationUnits{ApplicationName: application, NumUnits: 1}
	if directive != "" {
		var err error
		if args.Placement, err = m.placementArgs(ctx, directive); err != nil {
			return before, err
		}
	}
	m.grown.Store(application, true)
	after := before
	var atResend *Status
	var named []string
	err := m.session.WriteOnce(ctx, func(conn *transport.Conn) (err error) {
		if conn.Repeated() {
			if atResend, err = m.status.Fresh(ctx); err != nil {
				return err
			}
		}
		reply, err := call[params.AddApplicationUnitsResults](conn, "Application", "AddUnits", args)
		named = reply.Units
		for _, name := range named {
			after = append(after, Unit{Name: name})
		}
		return err
	}, func(*transport.Conn) (bool, error) {
		units, err := m.freshUnits(ctx, application)
		if err != nil || len(unitsOnlyIn(units, before)) == 0 {
			return false, err
		}
		after = units
		return true, nil
	})
	if err != nil || atResend == nil || len(named) != 1 {
		return after, err
	}
	return m.removeDuplicateUnit(ctx, named[0], before, atResend)
}

// removeDuplicateUnit runs after AddUnits was sent twice, since a stalled controller may have run both requests. It
// removes the unit named in the second reply, the only one that is certainly ours, and returns the units that stay.
func (m *Model) removeDuplicateUnit(ctx context.Context, second string, before []Unit, atResend *Status) ([]Unit, error) {
	units, err := m.freshUnits(ctx, applicationOf(second))
	i := slices.IndexFunc(units, func(u Unit) bool { return u.Name == second })
	if err != nil || i < 0 || len(unitsOnlyIn(units, before)) == 1 {
		return units, err
	}
	duplicate := units[i : i+1]
	shown, err := m.lossOfUndoing(ctx, unitsTarget(duplicate), atResend)
	if _, foreign := errors.AsType[*UnshownLossError](err); foreign { // Juju puts a unit on any idle machine
		return units, fmt.Errorf("the request to add a unit was sent again after its reply was lost, and added one unit too many, "+
			"%s. The provider has not removed that unit, because Juju would remove machine %s with it",
			second, duplicate[0].Machine)
	}
	if err != nil {
		return units, err
	}
	permit, err := m.gateOnceUnitsRun(ctx, unitsTarget(duplicate), Removal{Shown: shown})
	if err != nil {
		return units, err
	}
	return unitsOnlyIn(units, duplicate), permit.removeUnits(ctx, unitsTarget(duplicate), duplicate, ownStorage)
}

func unitsOnlyIn(units, others []Unit) []Unit {
	return slices.DeleteFunc(slices.Clone(units), func(u Unit) bool {
		return slices.ContainsFunc(others, func(other Unit) bool { return other.Name == u.Name })
	})
}

// removeUnits removes a target's units and waits until they are gone. mayDestroyStorage says whose storage is destroyed rather
// than detached.
func (p permit) removeUnits(ctx context.Context, target Target, units []Unit, mayDestroyStorage func(Unit) (bool, error)) error {
	doomed, err := p.doomedStorage(ctx, target)
	if err != nil {
		return err
	}
	if len(units) == 0 {
		return p.destroyStorage(ctx, doomed)
	}
	for _, unit := range units {
		destroyStorage, err := mayDestroyStorage(unit)
		if err == nil {
			err = p.destroyUnit(ctx, unit.Name, destroyStorage)
		}
		if err != nil {
			return fmt.Errorf("removing unit %s: %w", unit.Name, err)
		}
	}
	err = p.model.status.Await(ctx, func(status *Status) (bool, string, error) {
		left := status.unitsNamed(unitsTarget(units).Units)
		return len(left) == 0, "the removal of " + DescribeUnits(left), nil
	})
	if err != nil {
		return err
	}
	return p.destroyStorage(ctx, doomed)
}

// freshUnits reads the names, machines and leader of an application's living units, oldest first.
func (m *Model) freshUnits(ctx context.Context, application string) ([]Unit, error) {
	modern, err := m.Can(ctx, transport.DeployFromRepository)
	if err != nil {
		return nil, err
	}
	if modern {
		if units, ok, err := m.unitsInfo(ctx, application); ok || err != nil {
			return units, err
		}
	}
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return livingUnits(status.UnitsOf(application)), nil
}

// unitsInfo reads an application's units without the cost of a full status. It returns false if any item failed, which
// happens with a half-removed unit or a controller that takes only unit tags.
func (m *Model) unitsInfo(ctx context.Context, application string) (units []Unit, ok bool, err error) {
	reply, err := read[params.UnitInfoResults](ctx, m.session, "Application", "UnitsInfo", entities(applicationTag(application)))
	if err != nil {
		return nil, false, err
	}
	for _, item := range reply.Results {
		if item.Result == nil {
			return nil, false, nil
		}
		tag, err := names.ParseUnitTag(item.Result.Tag)
		if err != nil {
			return nil, false, err
		}
		if item.Result.Life == "alive" {
			units = append(units, Unit{Name: tag.Id(), Machine: item.Result.Machine, Leader: item.Result.Leader})
		}
	}
	slices.SortFunc(units, compareUnits)
	return units, true, nil
}
