package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client/transport"
)

// RemoveMachine removes the units on target.Machine, then its containers and the machine itself, and waits until they are gone.
//
// It returns the units that it did not remove; see Target.SpareStorage. Their machine stays: Juju removes it with its last
// unit, and one that only hosted their containers is removed if this run goes on to remove those units.
func (m *Model) RemoveMachine(ctx context.Context, target Target, how Removal) (spared []string, err error) {
	// Juju puts a new unit on any idle machine, even one that this same run is about to remove.
	target.spared = func(u Unit) bool {
		_, addedByThisRun := m.grown.Load(u.Application())
		return addedByThisRun && !how.Shown.has(LostUnits, u.Name)
	}
	m.released.Store(target.Machine, releasedMachine{target, how})
	defer func() {
		if len(spared) == 0 {
			m.released.Delete(target.Machine)
		}
	}()
	permit, err := m.gate(ctx, target, how)
	if err != nil {
		return nil, err
	}
	contents := permit.inventory.contentsOf(target)
	err = permit.removeUnits(ctx, target, contents.units, func(u Unit) (bool, error) {
		if len(permit.inventory.storage.byUnit[u.Name]) == 0 {
			return false, nil
		}
		return m.hasDisposableStorage(ctx, u.Application())
	})
	for _, id := range contents.machines {
		if err == nil && !slices.Contains(contents.occupied, id) {
			err = permit.removeEmptyMachine(ctx, id)
		}
	}
	if host := spareHost(target.Machine, target.Placement); err == nil && host != "" && len(contents.spared) == 0 {
		err = m.removeIfEmpty(ctx, Target{Machine: host}, Removal{Shown: how.Shown})
	}
	return contents.spared, err
}

func (p permit) removeEmptyMachine(ctx context.Context, id string) error {
	m := p.model
	// Juju refuses while the storage of the removed units is still attached to the machine.
	err := writeWhenUnused(ctx, m.session, &retryWindow{}, func(conn *transport.Conn) error { return p.destroyMachine(conn, id) })
	if err != nil {
		return m.notFoundIfModelGone(ctx, err)
	}
	return m.awaitMachineGone(ctx, id)
}

func (m *Model) awaitMachineGone(ctx context.Context, id string) error {
	return m.status.Await(ctx, func(s *Status) (bool, string, error) {
		return !s.hasMachine(id), "machine " + id + " to be removed", nil
	})
}

// spareHost returns the machine that Juju added to hold a container, or "".
// It adds one for the directive "lxd", but not for "lxd:3", which names an existing machine.
func spareHost(container, directive string) string {
	host, _ := hostOf(container)
	if _, namedHost, isContainer := containerDirective(directive); !isContainer || namedHost != "" {
		return ""
	}
	return host
}

// removeIfEmpty removes a machine that has no unit and no container, except those that are already on their way out.
func (m *Model) removeIfEmpty(ctx context.Context, target Target, how Removal) error {
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return err
	}
	machine, err := status.findMachine(target.Machine)
	isLiving := func(id string) bool {
		container, _ := status.findMachine(id)
		return !container.Dying
	}
	if err != nil || len(livingUnits(machine.Units)) > 0 || slices.ContainsFunc(machine.Containers, isLiving) {
		return ignoreNotFound(err)
	}
	_, err = m.RemoveMachine(ctx, target, how)
	return err
}

type releasedMachine struct {
	target Target
	how    Removal
}

// removeReleasedMachines follows a removal of units, which may have been the last ones that RemoveMachine spared.
func (m *Model) removeReleasedMachines(ctx context.Context, lost Loss) error {
	hosts := slices.Concat(lost.Names[LostMachines], lost.Names[SharedMachines])
	for _, value := range m.released.Range {
		released := value.(releasedMachine)
		id := released.target.Machine
		if !slices.ContainsFunc(hosts, func(host string) bool { return host == id || strings.HasPrefix(host, id+"/") }) {
			continue
		}
		if err := m.removeIfEmpty(ctx, released.target, released.how); err != nil {
			return fmt.Errorf("removing machine %s, which was kept earlier in this run because units were still on it: %w",
				id, err)
		}
	}
	return nil
}

func (inv inventory) addMachine(loss *Loss, target Target) {
	contents := inv.contentsOf(target)
	inv.addUnits(loss, contents.units)
	for _, kind := range []LossKind{LostMachines, LostDisks, SharedMachines, SharedDisks} {
		delete(loss.Names, kind) // these follow from the target, and not from its units
	}
	for _, id := range contents.machines {
		machine, _ := inv.findMachine(id)
		switch shared := slices.Contains(contents.occupied, id); {
		case machine.Dying:
		case id == target.Machine && !shared:
			loss.add(LostDisks, "", inv.storage.disks[id]...)
		default:
			inv.addHost(loss, "", id, shared)
		}
	}
	if host := spareHost(target.Machine, target.Placement); host != "" && inv.hasMachine(host) {
		inv.addHost(loss, "", host, true)
	}
	loss.Spared = contents.spared
}

// machineContents is what the removal of a machine finds on it.
type machineContents struct {
	// machines has the machine and its containers, the innermost first. Those in occupied hold a spared unit.
	machines, occupied []string
	// units are the principal units that go, and spared those that stay.
	units  []Unit
	spared []string
}

func (inv inventory) contentsOf(target Target) (contents machineContents) {
	holdsStorage := func(u Unit) bool { return len(inv.storage.byUnit[u.Name]) > 0 }
	isSpared := func(u Unit) bool {
		inContainer := target.SpareContainers && u.Machine != target.Machine
		withStorage := target.SpareStorage && slices.ContainsFunc(inv.withSubordinates([]Unit{u}), holdsStorage)
		return !u.Dying && (withStorage || inContainer || target.spared != nil && target.spared(u))
	}
	var visit func(id string)
	visit = func(id string) {
		machine, err := inv.findMachine(id)
		if err != nil {
			return
		}
		before := len(contents.spared)
		for _, container := range machine.Containers {
			visit(container)
		}
		for _, unit := range machine.Units {
			if isSpared(unit) {
				contents.spared = append(contents.spared, unit.Name)
			} else {
				contents.units = append(contents.units, unit)
			}
		}
		contents.machines = append(contents.machines, id)
		if len(contents.spared) > before {
			contents.occupied = append(contents.occupied, id)
		}
	}
	visit(target.Machine)
	return contents
}
