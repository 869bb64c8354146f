package client

import (
	"context"
	"slices"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// machineStartWait is the longest that a removal waits for units on machines before it begins.
const machineStartWait = 10 * time.Minute

// gateOnceUnitsRun is gate, and then onceUnitsRun.
func (m *Model) gateOnceUnitsRun(ctx context.Context, target Target, how Removal) (permit, error) {
	p, err := m.gate(ctx, target, how)
	if err != nil {
		return p, err
	}
	return p.onceUnitsRun(ctx, target)
}

// onceUnitsRun is for a permit to remove units, an application or a model. Where Juju could never finish removing a unit that
// is still starting, it gives such units time to start, but at most a quarter of the time that is left. Then the gate asks again.
func (p permit) onceUnitsRun(ctx context.Context, target Target) (permit, error) {
	m := p.model
	if p.how.Force || p.inventory.Status == nil {
		return p, nil
	}
	starting, limit := inventory.hasStartingPods, podStartWait
	if !m.Kubernetes() {
		starting, limit = inventory.hasUnstartedStorage, machineStartWait
		if safe, err := m.Can(ctx, transport.RemovesUnstartedUnits); safe || err != nil {
			return p, err
		}
	}
	if !starting(p.inventory, target) {
		return p, nil
	}
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline)/4)
	}
	window := retryWindowOf(limit)
	err := m.status.Await(ctx, func(s *Status) (bool, string, error) {
		storage, err := m.storage.Fresh(ctx)
		now := inventory{Status: s, storage: storage}
		return !starting(now, target) || window.expired(), "units to start, so that Juju can remove them", err
	})
	if err != nil {
		return p, err
	}
	return m.gate(ctx, target, p.how)
}

// hasUnstartedStorage reports whether the target has a unit with storage whose agent is yet to start on its machine.
// Juju 4 marks such a unit dead with its storage still attached, and can then delete neither.
func (inv inventory) hasUnstartedStorage(target Target) bool {
	return slices.ContainsFunc(inv.storage.instances, func(s StorageInstance) bool {
		if !target.mayInvolve(s.Application) || target.Units != nil && !slices.Contains(target.Units, s.Unit) {
			return false
		}
		return slices.ContainsFunc(inv.units[s.Application], func(u Unit) bool {
			return u.Name == s.Unit && u.isAllocating() && !u.Dying && inv.causeOf(u) != MachineFailed
		})
	})
}
