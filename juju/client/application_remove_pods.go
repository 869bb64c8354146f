package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"terraform-provider-juju/juju/client/transport"
)

// A unit is removed by its own agent, and Juju lets no pod of a dying application start its agent. So the removal of an
// application never ends if it begins while one of its pods is starting or restarting.

// podStartWait is the longest that a removal waits for pods before it begins.
const podStartWait = 2 * time.Minute

// hasStartingPods leaves out new units without storage, which Juju removes by itself.
func (inv inventory) hasStartingPods(target Target) bool {
	for name, application := range inv.full.Applications {
		if !target.mayInvolve(name) || isDying(application.Life) {
			continue
		}
		hasStorage := slices.ContainsFunc(inv.storage.instances, func(s StorageInstance) bool { return s.Application == name })
		starting := func(u Unit) bool {
			return u.AgentStatus == "lost" || u.AgentMessage == "running stop hook" || hasStorage && u.isAllocating()
		}
		// Juju deletes only the claims that it has heard of, which can be a while after the pod has started.
		unheardOf := inv.storage.pendingFor[name] || hasStorage && inv.pendingUnits(name) > 0
		if unheardOf || slices.ContainsFunc(inv.units[name], starting) {
			return true
		}
	}
	return false
}

// removeUnstartedUnits finishes the removal of an application whose pods never started. It forces that only once nothing
// else is left: no unit that has had a pod, no integration, and no storage attached to a unit. Force is the last resort,
// because Juju may then forget the application before it has deleted its objects in Kubernetes.
func (m *Model) removeUnstartedUnits(ctx context.Context, name string, how Removal) error {
	stuck := false
	err := m.status.Await(ctx, func(s *Status) (bool, string, error) {
		units, waitingFor := s.UnitsOf(name), fmt.Sprintf("application %q to be removed", name)
		if s.full.Applications[name].Err != nil {
			return false, waitingFor, nil
		}
		if !slices.ContainsFunc(units, Unit.neverHadPod) {
			return true, "", nil
		}
		if len(s.RelationsOf(name)) > 0 || slices.ContainsFunc(units, func(u Unit) bool { return !u.Dying || !u.neverHadPod() }) {
			return false, waitingFor, nil
		}
		// Juju itself detaches the storage for which it knows of no volume.
		storage, err := m.storage.Fresh(ctx)
		stuck = err == nil && !slices.ContainsFunc(units, func(u Unit) bool { return storage.inUseBy[u.Name] })
		return stuck, waitingFor, err
	})
	if err != nil || !stuck {
		return err
	}
	how.Force, how.NoWait = true, true
	permit, err := m.gate(ctx, Target{Application: name}, how)
	if err != nil {
		return err
	}
	m.forced.Store(name, true)
	return ignoreNotFound(m.session.Write(ctx, func(conn *transport.Conn) error { return permit.destroyApplication(conn, name) }))
}

// HadToForce reports whether this run forced an application's removal because its pods never started.
func (m *Model) HadToForce(application string) bool {
	_, forced := m.forced.Load(application)
	return forced
}
