package agents

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-macaroon-bakery/macaroon-bakery/v3/bakery"
	"github.com/juju/errors"
	"github.com/juju/juju/api"
	"github.com/juju/juju/api/controller/crossmodelrelations"
	"github.com/juju/juju/core/life"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/rpc/params"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
	"gopkg.in/macaroon.v2"
)

// An offer from another sandbox is reached as real controllers reach each
// other: by an anonymous login to its model, and the macaroon that came with it.

const foreignDialTimeout = 5 * time.Second

// foreignHost is the way to an offer on another controller.
type foreignHost struct {
	info      api.Info
	macaroons macaroon.Slice
}

// hostOf returns nil unless a remote application is an offer from a controller
// on loopback. A sandbox leaves no trace on any other.
func (m *model) hostOf(remote *state.RemoteApplication) (*foreignHost, error) {
	if remote.IsConsumerProxy() || remote.SourceController() == "" {
		return nil, nil
	}
	controller, err := state.NewExternalControllers(m.st).Controller(remote.SourceController())
	if err != nil {
		return nil, err
	}
	known := controller.ControllerInfo()
	addresses := slices.DeleteFunc(slices.Clone(known.Addrs), func(address string) bool {
		parsed, err := netip.ParseAddrPort(address)
		return err != nil || !parsed.Addr().IsLoopback()
	})
	permit, err := remote.Macaroon()
	if err != nil || permit == nil || len(addresses) == 0 {
		return nil, err
	}
	return &foreignHost{
		info:      api.Info{Addrs: addresses, CACert: known.CACert, ModelTag: remote.SourceModel(), Tag: names.NewUserTag(api.AnonymousUsername)},
		macaroons: macaroon.Slice{permit},
	}, nil
}

func (h *foreignHost) dial() (*crossmodelrelations.Client, error) {
	conn, err := api.Open(&h.info, api.DialOpts{Timeout: foreignDialTimeout})
	if err != nil {
		return nil, asNotFound(err)
	}
	return crossmodelrelations.NewClient(conn), nil
}

// asNotFound gives the API's codes for a missing model or offer the type that state's errors have.
func asNotFound(err error) error {
	if params.IsCodeNotFound(err) || params.IsCodeModelNotFound(err) {
		return errors.NewNotFound(err, "")
	}
	return err
}

// foreignWatch follows the status of an offer on another controller.
type foreignWatch struct {
	offerUUID string
	stop      func()
	latest    atomic.Pointer[status.StatusInfo]
	broken    atomic.Bool
}

// foreignStatus returns NotFound once the offer has gone.
func (m *model) foreignStatus(host *foreignHost, remote *state.RemoteApplication) (status.StatusInfo, error) {
	name := remote.Name()
	if w := m.watches[name]; w == nil || w.offerUUID != remote.OfferUUID() || w.broken.Load() {
		m.unwatch(name)
		if err := m.watch(host, remote); err != nil {
			return status.StatusInfo{}, err
		}
	}
	switch latest := m.watches[name].latest.Load(); {
	case latest == nil:
		return remote.Status()
	case latest.Status == status.Terminated:
		return *latest, errors.NotFoundf("offer %q", name)
	default:
		return *latest, nil
	}
}

func (m *model) watch(host *foreignHost, remote *state.RemoteApplication) error {
	client, err := host.dial()
	if err != nil {
		return err
	}
	watcher, err := client.WatchOfferStatus(params.OfferArg{OfferUUID: remote.OfferUUID(), Macaroons: host.macaroons, BakeryVersion: bakery.LatestVersion})
	if err != nil {
		_ = client.Close()
		return asNotFound(err)
	}
	name, ended := remote.Name(), make(chan struct{})
	w := &foreignWatch{offerUUID: remote.OfferUUID(), stop: watcher.Kill}
	m.watches[name] = w
	go func() {
		_ = watcher.Wait() // the next step dials again, and learns why
		_ = client.Close()
		w.broken.Store(true)
		close(ended)
		m.touch(consumedKind, name)
	}()
	go func() {
		for {
			select {
			case changes := <-watcher.Changes():
				for _, change := range changes {
					w.latest.Store(&change.Status)
				}
				m.touch(consumedKind, name)
			case <-ended:
				return
			}
		}
	}()
	return nil
}

func (m *model) unwatch(name string) {
	if w := m.watches[name]; w != nil {
		w.stop()
		delete(m.watches, name)
	}
}

// linkAbroad registers a relation with the offer's controller, which then counts it as a connection.
func (m *model) linkAbroad(relation *state.Relation, remote *state.RemoteApplication) error {
	host, err := m.hostOf(remote)
	if host == nil || m.links[relation.String()] != nil {
		return err
	}
	offered, err := relation.Endpoint(remote.Name())
	if err != nil {
		return err
	}
	local, err := relation.RelatedEndpoints(remote.Name())
	if err != nil {
		return err
	}
	client, err := host.dial()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	token := m.tokenOf(relation)
	results, err := client.RegisterRemoteRelations(params.RegisterRemoteRelationArg{
		ApplicationToken: token, RelationToken: "relation-" + token, SourceModelTag: names.NewModelTag(m.uuid).String(),
		RemoteEndpoint: params.RemoteEndpoint{Name: local[0].Name, Role: local[0].Role, Interface: local[0].Interface},
		OfferUUID:      remote.OfferUUID(), LocalEndpointName: offered.Name,
		Macaroons: host.macaroons, BakeryVersion: bakery.LatestVersion,
	})
	if err != nil {
		return err
	}
	if results[0].Error != nil {
		return asNotFound(results[0].Error)
	}
	host.macaroons = macaroon.Slice{results[0].Result.Macaroon}
	m.links[relation.String()] = &link{relationID: relation.Id(), host: host, proxy: token}
	return nil
}

// tokenOf names the consumer of a relation in the offering model.
func (m *model) tokenOf(relation *state.Relation) string {
	sum := sha256.Sum256(fmt.Append(nil, m.uuid, relation.Id()))
	return fmt.Sprintf("f%x", sum[:15])
}

// withdraw tells the offer's controller that a relation has ended.
func (h *foreignHost) withdraw(token string) error {
	client, err := h.dial()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	return client.PublishRelationChange(params.RemoteRelationChangeEvent{
		ApplicationToken: token, RelationToken: "relation-" + token, Life: life.Dying,
		Macaroons: h.macaroons, BakeryVersion: bakery.LatestVersion,
	})
}
