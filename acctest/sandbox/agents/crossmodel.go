package agents

import (
	"fmt"
	"strings"

	"github.com/juju/charm/v12"
	"github.com/juju/errors"
	"github.com/juju/juju/core/crossmodel"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

// link ties a relation with a consumed offer to its counterpart in the offering model,
// where a proxy application stands for the consumer.
type link struct {
	relationID     int
	offeringModel  string
	proxy          string
	counterpartKey string
	// offered is the application behind the offer.
	offered string
	// host is set for an offer on another controller, which makes the counterpart itself.
	host *foreignHost
}

// consumedHere reports whether a remote application is an offer from this controller.
func consumedHere(remote *state.RemoteApplication) bool {
	return !remote.IsConsumerProxy() && remote.SourceController() == ""
}

// inModel runs do on another model, and returns NotFound if that has gone.
func (m *model) inModel(uuid string, do func(*state.State) error) error {
	other, err := m.agents.Pool.Get(uuid)
	if err != nil {
		return err
	}
	defer other.Release()
	return do(other.State)
}

// stepLink keeps a consuming relation and its counterpart alike.
func (m *model) stepLink(relation *state.Relation) error {
	key := relation.String()
	if l := m.links[key]; l != nil && (l.relationID != relation.Id() || relation.Life() != state.Alive) {
		if err := m.unlink(key); err != nil {
			return err
		}
	}
	remote, crossModel, err := relation.RemoteApplication()
	if err != nil || !crossModel {
		return err
	}
	if relation.Life() != state.Alive {
		return placeRemoteUnits(relation, remote.Name(), nil)
	}
	if !consumedHere(remote) {
		return m.linkAbroad(relation, remote)
	}
	err = m.inModel(remote.SourceModel().Id(), func(st *state.State) error { return m.mirror(st, relation, remote) })
	if errors.Is(err, errors.NotFound) && m.links[key] != nil {
		return relation.Destroy()
	}
	return err
}

// mirror returns NotFound when the offering side has ended the relation.
func (m *model) mirror(st *state.State, relation *state.Relation, remote *state.RemoteApplication) error {
	key := relation.String()
	local, err := relation.RelatedEndpoints(remote.Name())
	if err != nil {
		return err
	}
	if m.links[key] == nil {
		l, err := m.register(st, relation, remote, local[0].Relation)
		if err != nil {
			return err
		}
		m.links[key] = l
		m.follow(l.offeringModel, task{relationKind, l.counterpartKey}, task{relationKind, key})
	}
	l := m.links[key]
	counterpart, err := st.KeyRelation(l.counterpartKey)
	if err != nil {
		return err
	}
	if counterpart.Life() != state.Alive {
		return errors.NotFoundf("live relation %q", l.counterpartKey)
	}
	if counterpart.Suspended() != relation.Suspended() {
		return relation.SetSuspended(counterpart.Suspended(), counterpart.SuspendedReason())
	}
	if err := copyUnits(m.st, relation, local[0].ApplicationName, counterpart, l.proxy); err != nil {
		return err
	}
	return copyUnits(st, counterpart, l.offered, relation, remote.Name())
}

// register makes the counterpart relation and the offer's connection. It may be repeated.
func (m *model) register(st *state.State, relation *state.Relation, remote *state.RemoteApplication, consumer charm.Relation) (*link, error) {
	offer, offered, err := offeredEndpoint(st, relation, remote)
	if err != nil {
		return nil, err
	}
	proxy := state.Endpoint{
		ApplicationName: "remote-" + m.tokenOf(relation),
		Relation:        charm.Relation{Name: consumer.Name, Interface: consumer.Interface, Role: consumer.Role},
	}
	_, err = st.AddRemoteApplication(state.AddRemoteApplicationParams{
		Name:            proxy.ApplicationName,
		SourceModel:     names.NewModelTag(m.uuid),
		Endpoints:       []charm.Relation{proxy.Relation},
		IsConsumerProxy: true,
	})
	if ignore(err, errors.AlreadyExists) != nil {
		return nil, err
	}
	counterpart, err := st.EndpointsRelation(offered, proxy)
	if errors.Is(err, errors.NotFound) {
		counterpart, err = st.AddRelation(offered, proxy)
	}
	if err != nil {
		return nil, err
	}
	_, err = st.AddOfferConnection(state.AddOfferConnectionParams{
		SourceModelUUID: m.uuid,
		OfferUUID:       offer.OfferUUID,
		Username:        m.consumingUser(remote),
		RelationId:      counterpart.Id(),
		RelationKey:     counterpart.String(),
	})
	l := &link{
		relationID: relation.Id(), offeringModel: st.ModelUUID(), proxy: proxy.ApplicationName,
		counterpartKey: counterpart.String(), offered: offer.ApplicationName,
	}
	return l, ignore(err, errors.AlreadyExists)
}

func offeredEndpoint(st *state.State, relation *state.Relation, remote *state.RemoteApplication) (*crossmodel.ApplicationOffer, state.Endpoint, error) {
	consumed, err := relation.Endpoint(remote.Name())
	if err != nil {
		return nil, state.Endpoint{}, err
	}
	offer, err := state.NewApplicationOffers(st).ApplicationOfferForUUID(remote.OfferUUID())
	if err != nil {
		return nil, state.Endpoint{}, err
	}
	app, err := st.Application(offer.ApplicationName)
	if err != nil {
		return nil, state.Endpoint{}, err
	}
	endpoint, err := app.Endpoint(consumed.Name)
	return offer, endpoint, err
}

// consumingUser is the user that the offer's macaroon was issued to.
func (m *model) consumingUser(remote *state.RemoteApplication) string {
	if macaroon, err := remote.Macaroon(); err == nil && macaroon != nil {
		for _, caveat := range macaroon.Caveats() {
			if user, ok := strings.CutPrefix(string(caveat.Id), "declared username "); ok {
				return user
			}
		}
	}
	return m.info.Owner().Id()
}

// unlink ends a relation's counterpart. The offer's connection lasts until the offering units have left it.
func (m *model) unlink(key string) error {
	l := m.links[key]
	if l == nil {
		return nil
	}
	if l.host != nil {
		// The other sandbox may have been stopped, which must not hold up this one.
		if err := ignore(l.host.withdraw(l.proxy), errors.NotFound); err != nil {
			logger.Warningf("model %q: ending relation %q on the offer's controller: %v", m.info.Name(), key, err)
		}
		delete(m.links, key)
		return nil
	}
	err := m.inModel(l.offeringModel, func(st *state.State) error {
		// A counterpart that is dying already takes the proxy with it.
		if counterpart, err := st.KeyRelation(l.counterpartKey); err == nil && counterpart.Life() != state.Alive {
			return nil
		}
		proxy, err := st.RemoteApplication(l.proxy)
		if err != nil {
			return err
		}
		return proxy.Destroy()
	})
	if ignore(err, errors.NotFound) != nil {
		return err
	}
	delete(m.links, key)
	return nil
}

// copyUnits shows the units of an application in one relation as remote units in the other.
func copyUnits(st *state.State, from *state.Relation, appName string, to *state.Relation, remoteName string) error {
	app, err := st.Application(appName)
	if err != nil {
		return err
	}
	units, err := app.AllUnits()
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, u := range units {
		member, err := from.Unit(u)
		if err != nil {
			return err
		}
		if inScope, err := member.InScope(); err != nil {
			return err
		} else if inScope {
			wanted[fmt.Sprintf("%s/%d", remoteName, u.UnitTag().Number())] = true
		}
	}
	return placeRemoteUnits(to, remoteName, wanted)
}

// placeRemoteUnits leaves exactly the wanted units of a remote application in scope. It uses up wanted.
func placeRemoteUnits(relation *state.Relation, remoteName string, wanted map[string]bool) error {
	present, err := relation.AllRemoteUnits(remoteName)
	if err != nil {
		return err
	}
	for _, member := range present {
		if wanted[member.UnitName()] {
			delete(wanted, member.UnitName())
		} else if err := member.LeaveScope(); err != nil {
			return err
		}
	}
	for name := range wanted {
		member, err := relation.RemoteUnit(name)
		if err != nil {
			return err
		}
		if err := member.EnterScope(nil); err != nil {
			return err
		}
	}
	return nil
}
