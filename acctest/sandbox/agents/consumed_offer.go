package agents

import (
	"maps"
	"slices"

	"github.com/juju/errors"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
)

// stepConsumedOffer copies an offer's status, and terminates what was consumed once the offer has gone.
func (m *model) stepConsumedOffer(name string) error {
	remote, err := m.st.RemoteApplication(name)
	if err != nil || remote.Life() != state.Alive {
		m.unwatch(name)
		return err
	}
	var offered status.StatusInfo
	switch host, hostErr := m.hostOf(remote); {
	case host != nil:
		offered, err = m.foreignStatus(host, remote)
	case consumedHere(remote):
		err = m.inModel(remote.SourceModel().Id(), func(st *state.State) (err error) {
			offered, err = m.offerStatus(st, remote)
			return err
		})
	default:
		return hostErr
	}
	if errors.Is(err, errors.NotFound) {
		return m.terminate(remote)
	} else if err != nil {
		return err
	}
	if current, err := remote.Status(); err != nil || current.Status == offered.Status && current.Message == offered.Message {
		return err
	}
	return remote.SetStatus(status.StatusInfo{Status: offered.Status, Message: offered.Message})
}

func (m *model) offerStatus(st *state.State, remote *state.RemoteApplication) (status.StatusInfo, error) {
	offers := state.NewApplicationOffers(st)
	offer, err := offers.ApplicationOfferForUUID(remote.OfferUUID())
	if err != nil {
		return status.StatusInfo{}, err
	}
	self := task{consumedKind, remote.Name()}
	m.follow(st.ModelUUID(), task{offerKind, offer.OfferName}, self)
	m.follow(st.ModelUUID(), task{statusKind, offer.ApplicationName}, self)
	// The offer may have gone before it was followed.
	if _, err := offers.ApplicationOfferForUUID(remote.OfferUUID()); err != nil {
		return status.StatusInfo{}, err
	}
	app, err := st.Application(offer.ApplicationName)
	if err != nil {
		return status.StatusInfo{}, err
	}
	units, err := app.UnitStatuses()
	return status.DeriveStatus(slices.Collect(maps.Values(units))), err
}

// terminate lets the relations go first: Juju would remove a terminated offer
// along with its last one, and its user would never see why.
func (m *model) terminate(remote *state.RemoteApplication) error {
	relations, err := remote.Relations()
	if err != nil {
		return err
	}
	if len(relations) == 0 {
		return m.st.ApplyOperation(remote.TerminateOperation("offer has been removed"))
	}
	for _, relation := range relations {
		if err := relation.Destroy(); err != nil {
			return err
		}
	}
	return nil
}
