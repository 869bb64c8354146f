package client

import (
	"context"
	"slices"

	"github.com/juju/juju/rpc/params"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// StoragePool is a named way to get storage from a provider.
type StoragePool struct {
	Name, Provider string
	Attributes     map[string]string
}

func (p StoragePool) args() params.StoragePoolArgs {
	return params.StoragePoolArgs{Pools: []params.StoragePool{{Name: p.Name, Provider: p.Provider, Attrs: configArgs(p.Attributes)}}}
}

// fetchPools lists the pools, and then each provider as a pool of its own name.
func (m *Model) fetchPools(ctx context.Context) ([]StoragePool, error) {
	var filter params.StoragePoolFilter
	if m.Kubernetes() { // Juju would list only the pools of the cloud's own provider
		filter.Providers = []string{"rootfs", "tmpfs", "loop"}
	}
	item, err := readOne(ctx, m.session, "Storage", "ListPools",
		params.StoragePoolFilters{Filters: []params.StoragePoolFilter{filter}},
		func(r params.StoragePoolsResult) *params.Error { return r.Error })
	all := make([]StoragePool, len(item.Result))
	for i, raw := range item.Result {
		all[i] = StoragePool{Name: raw.Name, Provider: raw.Provider, Attributes: map[string]string{}}
		for key, value := range raw.Attrs {
			all[i].Attributes[key] = canon.FormatValue(value)
		}
	}
	return all, m.notFoundIfModelGone(ctx, err)
}

// StoragePool reads one pool, through one call for them all.
func (m *Model) StoragePool(ctx context.Context, name string) (StoragePool, error) {
	return findIn(ctx, m.pools, &NotFoundError{"storage pool", name}, func(p StoragePool) bool { return p.Name == name })
}

// StorageProviders lists the providers that the model's pools can use.
func (m *Model) StorageProviders(ctx context.Context) ([]string, error) {
	all, err := m.pools.Recent(ctx)
	providers := make([]string, len(all))
	for i, pool := range all {
		providers[i] = pool.Provider
	}
	return providers, err
}

// CreateStoragePool makes a pool, and refuses a name that is in use.
func (m *Model) CreateStoragePool(ctx context.Context, pool StoragePool) error {
	object := uniqueObject{&AlreadyExistsError{"storage pool", pool.Name, m.UUID + ":" + pool.Name}, func(ctx context.Context) error {
		_, err := m.StoragePool(ctx, pool.Name)
		return err
	}}
	return m.client.createUnique(ctx, m.session, object, bulkCall("Storage", "CreatePool", pool.args()))
}

// UpdateStoragePool gives a pool these attributes and no others.
func (m *Model) UpdateStoragePool(ctx context.Context, pool StoragePool) error {
	return writeItems(ctx, m.session, "Storage", "UpdatePool", pool.args())
}

// RemoveStoragePool removes a pool once no storage uses it. It waits for as
// long as storage is being removed, and otherwise for a short while.
func (m *Model) RemoveStoragePool(ctx context.Context, name string) error {
	args := params.StoragePoolDeleteArgs{Pools: []params.StoragePoolDeleteArg{{Name: name}}}
	window := newRetryWindow()
	err := writeWhenUnused(ctx, m.session, window, func(conn *transport.Conn) error {
		err := callItems(conn, "Storage", "RemovePool", args)
		if transport.Is(err, transport.InUse) && isRemovingStorage(conn) {
			window.extend()
		}
		return err
	})
	return ignoreNotFound(m.notFoundIfModelGone(ctx, err))
}

func isRemovingStorage(conn *transport.Conn) bool {
	item, err := callOne(conn, "Storage", "ListStorageDetails", params.StorageFilters{Filters: []params.StorageFilter{{}}},
		func(r params.StorageDetailsListResult) *params.Error { return r.Error })
	return err == nil && slices.ContainsFunc(item.Result, func(details params.StorageDetails) bool { return isDying(details.Life) })
}
