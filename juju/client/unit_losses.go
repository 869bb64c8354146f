package client

import (
	"context"
	"slices"

	"terraform-provider-juju/juju/client/readcache"
)

// UnitLosses says what each of an application's units would take along. Its JSON is part of the state format.
type UnitLosses struct {
	Units []UnitLoss `json:"units"`
	// Pending is true while Juju has yet to add some of the units, or their machines.
	Pending bool `json:"pending,omitempty"`
}

// UnitLoss is a unit, with what a Layout needs to choose it, and what goes if it is chosen.
type UnitLoss struct {
	Name    string `json:"name"`
	Machine string `json:"machine,omitempty"`
	Leader  bool   `json:"leader,omitempty"`
	Loss
}

// UnitLosses reads them from the model's shared status, oldest unit first.
func (m *Model) UnitLosses(ctx context.Context, application string) (UnitLosses, error) {
	inv, err := m.inventoryFor(ctx, Target{Units: []string{}}, readcache.MaxAge)
	if err != nil {
		return UnitLosses{}, err
	}
	var pending Loss
	inv.addPending(&pending, application)
	losses := UnitLosses{Pending: !pending.IsEmpty()}
	for _, unit := range livingUnits(inv.UnitsOf(application)) {
		losses.Units = append(losses.Units, UnitLoss{unit.Name, unit.Machine, unit.Leader, inv.lossOf(unitsTarget([]Unit{unit}))})
	}
	return losses, nil
}

// Removed returns the units that the layout has no place for, in the order in which they would go.
func (l UnitLosses) Removed(layout Layout) (names []string) {
	units := make([]Unit, len(l.Units))
	for i, unit := range l.Units {
		units[i] = Unit{Name: unit.Name, Machine: unit.Machine, Leader: unit.Leader}
	}
	_, remove := layout.Rearrange(units)
	names = unitsTarget(remove).Units
	slices.Reverse(names)
	return names
}

// Of returns what goes with the named units.
func (l UnitLosses) Of(names []string) (loss Loss) {
	for _, unit := range l.Units {
		if slices.Contains(names, unit.Name) {
			loss = JoinLosses(loss, unit.Loss)
		}
	}
	return loss
}
