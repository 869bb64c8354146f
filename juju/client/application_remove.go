package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/client/transport"
)

// RemoveApplication removes an application and waits until it is gone.
func (m *Model) RemoveApplication(ctx context.Context, name string, how Removal) error {
	args := params.DestroyApplicationsParams{Applications: []params.DestroyApplicationParams{{
		ApplicationTag: applicationTag(name), DestroyStorage: !how.KeepStorage, Force: how.Force, MaxWait: how.maxWait(),
	}}}
	// Juju refuses while an offer of the application has consumers, which this same run may be removing.
	err := writeWhenUnused(ctx, m.session, &retryWindow{}, bulkCall("Application", "DestroyApplication", args))
	// Juju also answers "not found" when only a unit's storage is missing, so the application itself is looked up.
	if transport.Is(err, transport.NotFound) {
		if _, lookErr := m.applicationInfo(ctx, name); IsNotFound(lookErr) {
			return nil
		}
	}
	if err != nil {
		return m.notFoundIfModelGone(ctx, err)
	}
	return m.awaitApplicationGone(ctx, name)
}

func (m *Model) awaitApplicationGone(ctx context.Context, name string) error {
	err := m.dyingApplications.awaitGone(ctx, name, fmt.Sprintf("application %q", name))
	return m.withBlockingUnits(ctx, err, "it still has", func(s *Status) []Unit { return s.UnitsOf(name) })
}

func (m *Model) applicationErrors(ctx context.Context, names []string) ([]error, error) {
	return m.bulkErrors(ctx, "Application", "ApplicationsInfo", applicationEntities(names))
}

// CanRollBack reports whether an application that was just deployed can be removed without harming anything else. It
// must have no relations, and no unit on a machine that existed before, because Juju removes a machine with its last
// unit.
func (m *Model) CanRollBack(ctx context.Context, deployed Deployed, placement []string) (bool, error) {
	onOldMachine := slices.ContainsFunc(placement, func(directive string) bool {
		return placementKind(directive) <= containerOnMachine
	})
	if !deployed.Confirmed || onOldMachine {
		return false, nil
	}
	status, err := m.status.Fresh(ctx)
	if err != nil {
		return false, err
	}
	return len(status.RelationsOf(deployed.Name)) == 0, nil
}
