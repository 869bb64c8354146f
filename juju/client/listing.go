package client

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-juju/juju/client/readcache"
)

// sortedList returns a copy of a cached list, in the order of the key.
func sortedList[T any](ctx context.Context, list *readcache.Cache[[]T], key func(T) string) ([]T, error) {
	all, err := list.Current(ctx)
	return slices.SortedFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(key(a), key(b)) }), err
}

// Models lists the models that the user can see, by owner and name.
func (c *Client) Models(ctx context.Context) ([]*Model, error) {
	all, err := sortedList(ctx, c.modelList, func(m ModelIdentity) string { return m.Owner + " " + m.Name })
	models := make([]*Model, len(all))
	for i, identity := range all {
		models[i] = c.modelFor(identity)
	}
	return models, err
}

// Applications names, in order, the applications that are not being removed. Consumed offers are not among them.
func (s *Status) Applications() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.full.Applications)), func(name string) bool {
		return isDying(s.full.Applications[name].Life)
	})
}

// Machines lists the machines that are not being removed, by number, each followed by its containers.
func (s *Status) Machines() (machines []Machine) {
	ids := s.machinesWhere(func(m Machine) bool { return !m.Dying })
	slices.SortFunc(ids, compareMachineIDs)
	for _, id := range ids {
		raw, _ := s.machine(id)
		machines = append(machines, s.describeMachine(raw))
	}
	return machines
}

// compareMachineIDs puts the shorter of two parts first, which sorts numbers by their value.
func compareMachineIDs(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "/"), strings.Split(b, "/"), func(x, y string) int {
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
}

// Integrations lists the relations that the model can manage, in order. That leaves out peer relations, those
// to an offer that has been removed, and those by which other models use this one's offers.
func (s *Status) Integrations() (integrations []Integration) {
	isManageable := func(r Relation) bool {
		return s.isListed(r.Provider.Application) && s.isListed(r.Requirer.Application) && !s.endsAtDeadOffer(r)
	}
	for _, relation := range s.relationsWhere(isManageable) {
		integrations = append(integrations, s.integration(relation))
	}
	return integrations
}

// Offers lists the model's offers by name, which takes admin access to the model.
func (m *Model) Offers(ctx context.Context) ([]Offer, error) {
	return sortedList(ctx, m.offers, func(o Offer) string { return o.Name })
}

// Secrets lists the secrets that users made, by name and then by ID.
func (m *Model) Secrets(ctx context.Context) ([]Secret, error) {
	return sortedList(ctx, m.secrets, func(s Secret) string { return s.Name + " " + s.ID })
}

// Spaces lists the model's spaces by name, AlphaSpace among them.
func (m *Model) Spaces(ctx context.Context) ([]Space, error) {
	return sortedList(ctx, m.spaces, func(s Space) string { return s.Name })
}

// SSHKeys lists the model's keys by fingerprint.
func (m *Model) SSHKeys(ctx context.Context) ([]SSHKey, error) {
	return sortedList(ctx, m.sshKeys, func(k SSHKey) string { return k.Fingerprint })
}

// StoragePools lists the model's pools by name. It leaves out the entry that Juju gives each provider, which is no pool.
func (m *Model) StoragePools(ctx context.Context) ([]StoragePool, error) {
	all, err := sortedList(ctx, m.pools, func(p StoragePool) string { return p.Name })
	return slices.DeleteFunc(all, func(p StoragePool) bool { return p.Name == p.Provider && len(p.Attributes) == 0 }), err
}
