package client

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/juju/storage"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Stores holds an application's storage directives, keyed by the storage name that the charm declares.
type Stores map[string]canon.StorageDirective

// KeepsDirectives reports whether the controller can show and change the
// storage directives of a deployed application.
func (m *Model) KeepsDirectives(ctx context.Context) (bool, error) {
	return m.hasApplicationFacade(ctx, storageDirectivesSince)
}

// Stores reads an application's storage directives from a cached list for the whole model. If the controller is too old
// to show directives, they are inferred from the storage that exists.
func (m *Model) Stores(ctx context.Context, application string) (Stores, error) {
	all, err := m.directives.Containing(ctx, func(all map[string]Stores) bool { return all[application] != nil })
	return all[application], err
}

func (m *Model) fetchAllStores(ctx context.Context) (map[string]Stores, error) {
	status, err := m.Status(ctx)
	if err != nil {
		return nil, err
	}
	return m.fetchStores(ctx, slices.Sorted(maps.Keys(status.full.Applications))...)
}

func (m *Model) fetchStores(ctx context.Context, applications ...string) (map[string]Stores, error) {
	modern, err := m.KeepsDirectives(ctx)
	if err != nil {
		return nil, err
	}
	if !modern {
		return m.storesFromInstances(ctx, applications)
	}
	reply, err := read[params.ApplicationStorageGetResults](ctx, m.session, "Application", "GetApplicationStorage",
		applicationEntities(applications))
	if err != nil {
		return nil, err
	}
	all := map[string]Stores{}
	for i, item := range reply.Results[:min(len(reply.Results), len(applications))] {
		if item.Error != nil && !transport.Is(item.Error, transport.NotFound) {
			return nil, item.Error
		}
		stores := Stores{}
		for name, directive := range item.StorageConstraints {
			stores[name] = canon.StorageDirective{
				Pool: directive.Pool, SizeMiB: valueOf(directive.Size), Count: valueOf(directive.Count),
			}
		}
		all[applications[i]] = stores
	}
	return all, nil
}

func valueOf(n *uint64) uint64 {
	if n == nil {
		return 0
	}
	return *n
}

func (m *Model) storesFromInstances(ctx context.Context, applications []string) (map[string]Stores, error) {
	filesystems, err := readOne(ctx, m.session, "Storage", "ListFilesystems",
		params.FilesystemFilters{Filters: []params.FilesystemFilter{{}}},
		func(r params.FilesystemDetailsListResult) *params.Error { return r.Error })
	if err != nil {
		return nil, err
	}
	volumes, err := readOne(ctx, m.session, "Storage", "ListVolumes", params.VolumeFilters{Filters: []params.VolumeFilter{{}}},
		func(r params.VolumeDetailsListResult) *params.Error { return r.Error })
	if err != nil {
		return nil, err
	}
	all := map[string]Stores{}
	for _, name := range applications {
		all[name] = Stores{}
	}
	perUnit := map[[2]string]uint64{}
	add := func(details *params.StorageDetails, kind params.StorageKind, pool string, size uint64) {
		if details == nil || details.Kind != kind {
			return
		}
		instance := storageInstanceOf(*details)
		if stores := all[instance.Application]; stores != nil {
			key := [2]string{instance.Unit, instance.Store}
			perUnit[key]++
			stores[instance.Store] = canon.StorageDirective{
				Pool: pool, SizeMiB: size, Count: max(perUnit[key], stores[instance.Store].Count),
			}
		}
	}
	for _, f := range filesystems.Result {
		add(f.Storage, params.StorageKindFilesystem, f.Info.Pool, f.Info.Size)
	}
	for _, v := range volumes.Result {
		add(v.Storage, params.StorageKindBlock, v.Info.Pool, v.Info.Size)
	}
	return all, nil
}

// StorageInstance is one filesystem or volume. Unit and Application are "" if it is detached.
type StorageInstance struct{ ID, Store, Unit, Application string }

func storageInstanceOf(details params.StorageDetails) StorageInstance {
	var instance StorageInstance
	if tag, err := names.ParseStorageTag(details.StorageTag); err == nil {
		instance.ID = tag.Id()
		instance.Store, _ = names.StorageName(tag.Id())
	}
	switch owner, _ := names.ParseTag(details.OwnerTag); owner := owner.(type) {
	case names.UnitTag:
		instance.Unit, instance.Application = owner.Id(), applicationOf(owner.Id())
	case names.ApplicationTag:
		instance.Application = owner.Id()
	}
	return instance
}

// Storage lists the storage that exists in the model and is not being removed.
func (m *Model) Storage(ctx context.Context) ([]StorageInstance, error) {
	item, err := readOne(ctx, m.session, "Storage", "ListStorageDetails", params.StorageFilters{Filters: []params.StorageFilter{{}}},
		func(r params.StorageDetailsListResult) *params.Error { return r.Error })
	var all []StorageInstance
	for _, details := range item.Result {
		if !isDying(details.Life) {
			all = append(all, storageInstanceOf(details))
		}
	}
	return all, err
}

// ErrDirectivesFixed says that the controller cannot change a deployed application's storage directives.
var ErrDirectivesFixed = errors.New("this controller cannot change the storage directives of a deployed application; " +
	"upgrade it to a recent Juju 3.6, or put the directive back")

// SetStores changes the fields that are set in the given directives. Only storage that is created later is affected.
func (m *Model) SetStores(ctx context.Context, application string, stores Stores) error {
	if len(stores) == 0 {
		return nil
	}
	modern, err := m.KeepsDirectives(ctx)
	if err != nil {
		return err
	}
	if !modern {
		return ErrDirectivesFixed
	}
	update := params.ApplicationStorageUpdate{ApplicationTag: applicationTag(application), StorageConstraints: stores.updateArgs()}
	return writeItems(ctx, m.session, "Application", "UpdateApplicationStorage",
		params.ApplicationStorageUpdateRequest{ApplicationStorageUpdates: []params.ApplicationStorageUpdate{update}})
}

func (s Stores) updateArgs() map[string]params.StorageConstraints {
	args := make(map[string]params.StorageConstraints, len(s))
	for name, directive := range s {
		arg := params.StorageConstraints{Pool: directive.Pool}
		if directive.SizeMiB > 0 {
			arg.Size = &directive.SizeMiB
		}
		if directive.Count > 0 {
			arg.Count = &directive.Count
		}
		args[name] = arg
	}
	return args
}

func (s Stores) deployArgs() map[string]storage.Constraints {
	args := make(map[string]storage.Constraints, len(s))
	for name, directive := range s {
		// As in Juju's CLI, a directive without a count asks for one.
		args[name] = storage.Constraints{Pool: directive.Pool, Size: directive.SizeMiB, Count: max(directive.Count, 1)}
	}
	return args
}
