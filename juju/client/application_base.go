package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/juju/charm/v12"
	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Juju 2.9 keeps an application's base apart from its charm. Only UpdateApplicationBase changes it, which Juju refuses for a
// subordinate, and which for a principal rewrites the bases of its subordinates too. This file makes that look like Juju 3.

// baseOf returns the base of a deployed application, given the one in its status and the one in its settings.
func (m *Model) baseOf(ctx context.Context, raw params.ApplicationStatus, url *charm.URL, settings params.Base) (string, error) {
	if withCharm, err := m.Can(ctx, transport.BaseWithCharm); err != nil || withCharm {
		return baseText(raw.Base), err
	}
	// A subordinate has no machines, so its base only picks its charm. The URL has that base, and no principal rewrites it.
	if picked, _ := canon.BaseOfSeries(url.Series); raw.Units == nil && charm.CharmHub.Matches(url.Schema) && picked != "" {
		return picked, nil
	}
	return baseText(settings), nil // status says "kubernetes" of every charm that has containers
}

// ErrBaseOfPrincipal says that the controller cannot give a subordinate with a local charm a base of its own.
var ErrBaseOfPrincipal = errors.New("on this controller a subordinate with a local charm takes its base from its principal: " +
	"remove base and series from the subordinate's charm block, and change the base of the principal application")

// baseChange is what a refresh has to do about the base.
type baseChange struct {
	// ofCharm is the base for which the charm is added, and wanted the one that the application ends with.
	ofCharm, wanted string
	// separate is true if the base takes a call of its own.
	separate bool
}

func (m *Model) baseChangeFor(ctx context.Context, application string, current Release, spec CharmSpec) (baseChange, error) {
	wanted := cmp.Or(spec.Base, current.Base)
	change := baseChange{ofCharm: wanted, wanted: wanted}
	if withCharm, err := m.Can(ctx, transport.BaseWithCharm); err != nil || withCharm {
		return change, err
	}
	// The charm's origin may already have the new base, if an earlier apply stopped between the two calls.
	info, err := m.applicationInfo(ctx, application)
	if err != nil || canon.BaseEqual(wanted, baseText(info.Base)) {
		return change, err
	}
	change.separate = info.Principal
	if spec.Path != "" {
		change.ofCharm = baseText(info.Base) // Juju refuses a local charm that was uploaded for another base
		if !info.Principal {
			err = ErrBaseOfPrincipal
		}
	}
	return change, err
}

// finishBaseChange follows the change of charm, since Juju checks the new base against the charm that the application has.
func (m *Model) finishBaseChange(ctx context.Context, application string, change baseChange) error {
	if !change.separate {
		return nil
	}
	arg := params.UpdateChannelArg{Entity: params.Entity{Tag: applicationTag(application)}, Channel: baseArg(change.wanted).Channel}
	err := writeItems(ctx, m.session, "Application", "UpdateApplicationBase", params.UpdateChannelArgs{Args: []params.UpdateChannelArg{arg}})
	if err != nil {
		return fmt.Errorf("changing the base to %s, which on this controller its subordinates must support too: %w", change.wanted, err)
	}
	return nil
}

// SubordinatesOf names the applications that have a unit beside one of this application's.
func (s *Status) SubordinatesOf(application string) (names []string) {
	for _, unit := range s.units[application] {
		for _, subordinate := range s.subordinates[unit.Name] {
			names = append(names, subordinate.Application())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
