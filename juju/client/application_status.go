package client

import (
	"context"
	"fmt"
	"slices"
)

// ApplicationStatus is the part of an application that changes without anybody configuring it.
type ApplicationStatus struct {
	Status string
	// Address is the service's on Kubernetes, and the leader's on machines.
	Address, Leader string
	// Machines and UnitNumbers are empty for a subordinate, whose principals decide both.
	Machines, UnitNumbers []string
	// Units leaves out those that are being removed.
	Units []Unit
	Dying bool
}

// ApplicationStatus reads an application from the model's cached status.
func (m *Model) ApplicationStatus(ctx context.Context, name string) (ApplicationStatus, error) {
	status, err := m.statusWith(ctx, name)
	if err != nil {
		return ApplicationStatus{}, err
	}
	raw := status.full.Applications[name]
	if raw.Err != nil {
		return ApplicationStatus{}, fmt.Errorf("the controller cannot report the status of application %q: %s",
			name, raw.Err.Message)
	}
	app := ApplicationStatus{
		Status: raw.Status.Status, Address: raw.PublicAddress, Units: livingUnits(status.UnitsOf(name)), Dying: isDying(raw.Life),
	}
	if i := slices.IndexFunc(app.Units, func(u Unit) bool { return u.Leader }); i >= 0 {
		app.Leader = app.Units[i].Name
		if !m.Kubernetes() {
			app.Address = app.Units[i].Address
		}
	}
	if raw.Units != nil {
		app.Machines, app.UnitNumbers = Machines(app.Units), m.UnitNumbers(app.Units, raw.Scale)
	}
	return app, nil
}

// pendingUnits counts the units that Juju has yet to add: pods up to the scale, or one subordinate for each principal.
func (s *Status) pendingUnits(application string) int {
	raw := s.full.Applications[application]
	wanted := raw.Scale
	for _, principal := range raw.SubordinateTo {
		if s.full.Applications[principal].Units != nil {
			wanted += len(livingUnits(s.UnitsOf(principal)))
		}
	}
	return max(0, wanted-len(livingUnits(s.UnitsOf(application))))
}

// awaitApplication polls until check is done. Another resource of the run may be about to deploy the application.
func (m *Model) awaitApplication(
	ctx context.Context, name string, check func(*Status) (done bool, waitingFor string, err error),
) error {
	window := newRetryWindow()
	return m.status.Await(ctx, func(s *Status) (bool, string, error) {
		if !s.HasApplication(name) {
			return false, fmt.Sprintf("application %q to exist", name),
				m.retryUntilDeployed(window, &NotFoundError{"application", name})
		}
		return check(s)
	})
}
