package client

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-juju/juju/client/transport"
)

// RemoveApplication removes an application and waits until it is gone.
func (m *Model) RemoveApplication(ctx context.Context, name string, how Removal) error {
	permit, err := m.gateOnceUnitsRun(ctx, Target{Application: name}, how)
	if err != nil {
		return err
	}
	if err := permit.dropRelationsToDeadOffers(ctx, name); err != nil {
		return m.notFoundIfModelGone(ctx, err)
	}
	doomed, err := permit.doomedStorage(ctx, Target{Application: name})
	if err != nil {
		return err
	}
	err = permit.beginRemoval(ctx, name)
	// Juju also answers "not found" when only a unit's storage is missing, so the application itself is looked up.
	// Juju 4 refuses to remove one that is about to go, as after a request whose reply was lost.
	if transport.Is(err, transport.NotFound, transport.Dying) {
		switch info, lookErr := m.applicationInfo(ctx, name); {
		case IsNotFound(lookErr):
			return nil
		case lookErr == nil && info.Life == "dead":
			err = nil
		}
	}
	if err != nil {
		return m.notFoundIfModelGone(ctx, err)
	}
	if m.Kubernetes() && !how.Force && slices.ContainsFunc(permit.inventory.units[name], Unit.neverHadPod) {
		if err := m.removeUnstartedUnits(ctx, name, how); err != nil {
			return m.withRemainingUnits(ctx, err, name)
		}
	}
	if err := m.awaitApplicationGone(ctx, name); err != nil {
		return err
	}
	if err := permit.destroyStorage(ctx, doomed); err != nil {
		return err
	}
	return m.removeReleasedMachines(ctx, how.Shown)
}

// beginRemoval returns once Juju has accepted an application's removal.
func (p permit) beginRemoval(ctx context.Context, name string) error {
	m, how := p.model, p.how
	// Juju 2.9 runs its transactions outside the database. Those of several removals then contend for minutes.
	concurrent, err := m.Can(ctx, transport.ConcurrentRemovals)
	if err != nil {
		return err
	}
	if !concurrent {
		unlock, err := m.client.locks.Lock(ctx, "removing an application", m.UUID)
		if err != nil {
			return err
		}
		defer unlock()
	}
	// Juju refuses while an offer of the application has consumers.
	return m.writeWhenUnconsumed(ctx, m.session, Target{Application: name}, func(conn *transport.Conn) error {
		// Each further request slows down those that are still running. But Juju 4 needs one to finish what a cut one began.
		if conn.Repeated() && !how.Force && conn.Can(transport.FinishesCutCalls) {
			if info, err := m.applicationInfo(ctx, name); err != nil || info.Life != "alive" {
				return ignoreNotFound(err)
			}
		}
		if !how.Force && !conn.Can(transport.GuardsConsumers) {
			if err := m.requireUnconsumed(ctx, name); err != nil {
				return err
			}
		}
		return p.destroyApplication(conn, name)
	})
}

func (m *Model) awaitApplicationGone(ctx context.Context, name string) error {
	return m.withRemainingUnits(ctx, m.dyingApplications.awaitGone(ctx, name, fmt.Sprintf("application %q", name)), name)
}

func (m *Model) withRemainingUnits(ctx context.Context, err error, application string) error {
	return m.withBlockingUnits(ctx, err, "it still has", func(s *Status) []Unit { return s.UnitsOf(application) })
}

func (m *Model) applicationErrors(ctx context.Context, names []string) ([]error, error) {
	return m.bulkErrors(ctx, "Application", "ApplicationsInfo", applicationEntities(names))
}

// RollBack removes an application that was just deployed, and reports whether it did. It does not if that would take an
// integration, or a machine that was in the status from before the deploy. With no such status, any machine counts.
func (m *Model) RollBack(ctx context.Context, deployed Deployed, before *Status) bool {
	if !deployed.Confirmed {
		return false
	}
	if !m.Kubernetes() {
		_, _ = m.awaitMachines(ctx, deployed.Name) // lossOfUndoing refuses a unit that still has no machine
	}
	shown, err := m.lossOfUndoing(ctx, Target{Application: deployed.Name}, before)
	return err == nil && m.RemoveApplication(ctx, deployed.Name, Removal{Shown: shown}) == nil
}

// lossOfUndoing takes the place of a plan when this run removes what it has just created. It returns what would be removed
// with the target, or an UnshownLossError if any of that belongs to something else or existed before.
func (m *Model) lossOfUndoing(ctx context.Context, target Target, before *Status) (Loss, error) {
	inv, err := m.inventoryFor(ctx, target, 0)
	if err != nil {
		return Loss{}, err
	}
	loss := inv.lossOf(target)
	foreign := loss.filter(func(object lostObject) bool {
		switch object.kind {
		case LostMachines:
			return before == nil || before.hasMachine(object.name)
		case SharedMachines: // a duplicate unit shares its machine with the one that stays
			return len(target.Units) == 0 && (before == nil || before.hasMachine(object.name))
		case LostUnits:
			return target.Machine != ""
		case PendingUnits: // a machine that is yet to be chosen may be an old one
			return target.Application != "" && !m.Kubernetes()
		}
		return object.kind == LostRelations || object.kind == LostOffers
	})
	if !foreign.IsEmpty() {
		return Loss{}, &UnshownLossError{foreign}
	}
	return loss, nil
}
