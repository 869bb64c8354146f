package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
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
	listsAll, err := m.Can(ctx, transport.ListsEveryPool)
	if err != nil {
		return nil, err
	}
	if m.Kubernetes() && !listsAll { // Juju would list only the pools of the cloud's own provider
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

// ErrPoolStays says that a pool stays until its model goes.
var ErrPoolStays = errors.New("this controller cannot remove a storage pool")

// leftPoolAnnotation is the model annotation that tells later runs of a pool that RemoveStoragePool had to leave.
func leftPoolAnnotation(name string) string { return ownAnnotationPrefix + "left-pool-" + name }

// IsLeftStoragePool reports whether RemoveStoragePool had to leave this pool, so that CreateStoragePool would take it over.
func (m *Model) IsLeftStoragePool(ctx context.Context, name string) (bool, error) {
	if removes, err := m.Can(ctx, transport.ChangeStoragePools); removes || err != nil {
		return false, err
	}
	annotations, err := m.annotationsOf(ctx, m.tag())
	return annotations[leftPoolAnnotation(name)] != "", err
}

// CheckStoragePoolChange returns an error if the pools differ, and the controller can neither change nor remove one.
func (m *Model) CheckStoragePoolChange(ctx context.Context, from, to StoragePool) error {
	if from.Provider == to.Provider && maps.Equal(from.Attributes, to.Attributes) {
		return nil
	}
	return m.requireOr(ctx, transport.ChangeStoragePools, "keep the settings that the pool has, or give it a new name")
}

// CreateStoragePool makes a pool. It refuses a name that is in use, except by an equal pool that RemoveStoragePool had to leave.
func (m *Model) CreateStoragePool(ctx context.Context, pool StoragePool) error {
	object := uniqueObject{&AlreadyExistsError{"storage pool", pool.Name, m.UUID + ":" + pool.Name}, func(ctx context.Context) error {
		_, err := m.StoragePool(ctx, pool.Name)
		return err
	}}
	err := m.client.createUnique(ctx, m.session, object, bulkCall("Storage", "CreatePool", pool.args()))
	if !errors.Is(err, object.taken) {
		return err
	}
	if isLeft, lookErr := m.IsLeftStoragePool(ctx, pool.Name); !isLeft {
		return cmp.Or(lookErr, err)
	}
	left, err := m.StoragePool(ctx, pool.Name)
	if err != nil {
		return err
	}
	if err := m.CheckStoragePoolChange(ctx, left, pool); err != nil {
		return err
	}
	return m.ChangeAnnotations(ctx, nil, []string{leftPoolAnnotation(pool.Name)})
}

// UpdateStoragePool gives a pool these attributes and no others.
func (m *Model) UpdateStoragePool(ctx context.Context, pool StoragePool) error {
	if err := m.Require(ctx, transport.ChangeStoragePools); err != nil {
		return err
	}
	return writeItems(ctx, m.session, "Storage", "UpdatePool", pool.args())
}

// RemoveStoragePool removes a pool once no storage uses it. It waits for as
// long as storage is being removed, and otherwise for a short while. It returns ErrPoolStays if the controller cannot.
func (m *Model) RemoveStoragePool(ctx context.Context, name string) error {
	removes, err := m.Can(ctx, transport.ChangeStoragePools)
	if err != nil {
		return err
	}
	if !removes {
		err := m.ChangeAnnotations(ctx, map[string]string{leftPoolAnnotation(name): "true"}, nil)
		return cmp.Or(m.notFoundIfModelGone(ctx, err), ErrPoolStays)
	}
	args := params.StoragePoolDeleteArgs{Pools: []params.StoragePoolDeleteArg{{Name: name}}}
	window := newRetryWindow()
	err = writeWhenUnused(ctx, m.session, window, func(conn *transport.Conn) error {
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
