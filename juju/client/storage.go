package client

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/juju/juju/rpc/params"
	"github.com/juju/juju/storage"
	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/transport"
)

// Stores holds an application's storage directives, keyed by the storage name that the charm declares.
type Stores map[string]canon.StorageDirective

// KeepsDirectives reports whether the controller can show the storage directives of a deployed application.
func (m *Model) KeepsDirectives(ctx context.Context) (bool, error) {
	return m.Can(ctx, transport.ShowDirectives)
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
		if item.Error != nil && !transport.Is(item.Error, transport.NotFound, transport.Dying) {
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
	filesystems, err := m.listFilesystems(ctx)
	if err != nil {
		return nil, err
	}
	volumes, err := m.listVolumes(ctx)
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
	for _, f := range filesystems {
		add(f.Storage, params.StorageKindFilesystem, f.Info.Pool, f.Info.Size)
	}
	for _, v := range volumes {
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

// storageListing is the storage that exists in a model. Except where it says so, it leaves out what is being removed.
type storageListing struct {
	instances []StorageInstance
	// byUnit has the IDs of each unit's instances, and disks those of each machine's volumes that back no instance.
	byUnit, disks map[string][]string
	// inUseBy is the set of units to which storage is attached, even storage that is being removed.
	inUseBy map[string]bool
	// pendingFor is the set of applications that have storage for which Juju knows of no volume yet.
	pendingFor map[string]bool
	// detached has the IDs of the instances that no unit has, even those that are being removed.
	detached []string
}

func newStorageListing(instances []params.StorageDetails, volumes []params.VolumeDetails) storageListing {
	listing := storageListing{
		byUnit: map[string][]string{}, disks: map[string][]string{}, inUseBy: map[string]bool{}, pendingFor: map[string]bool{},
	}
	for _, details := range instances {
		for tag := range details.Attachments {
			if unit, err := names.ParseUnitTag(tag); err == nil {
				listing.inUseBy[unit.Id()] = true
			}
		}
		instance := storageInstanceOf(details)
		if len(details.Attachments) == 0 {
			listing.detached = append(listing.detached, instance.ID)
		}
		if !isDying(details.Life) {
			listing.instances = append(listing.instances, instance)
			listing.byUnit[instance.Unit] = append(listing.byUnit[instance.Unit], instance.ID)
			if details.Status.Status == "pending" {
				listing.pendingFor[instance.Application] = true
			}
		}
	}
	for _, volume := range volumes {
		tag, err := names.ParseVolumeTag(volume.VolumeTag)
		if err != nil || volume.Storage != nil || isDying(volume.Life) {
			continue
		}
		for host := range volume.MachineAttachments {
			if machine, err := names.ParseMachineTag(host); err == nil {
				listing.disks[machine.Id()] = append(listing.disks[machine.Id()], tag.Id())
			}
		}
	}
	return listing
}

// storageFor returns the storage that came with a status or, failing that, a listing that is at most maxAge old.
func (m *Model) storageFor(ctx context.Context, status *Status, maxAge time.Duration) (storageListing, error) {
	if status.storage != nil {
		return *status.storage, nil
	}
	return m.storage.Within(ctx, maxAge)
}

func (m *Model) fetchStorage(ctx context.Context) (storageListing, error) {
	instances, err := readOne(ctx, m.session, "Storage", "ListStorageDetails",
		params.StorageFilters{Filters: []params.StorageFilter{{}}},
		func(r params.StorageDetailsListResult) *params.Error { return r.Error })
	var volumes []params.VolumeDetails
	if err == nil && !m.Kubernetes() {
		volumes, err = m.listVolumes(ctx)
	}
	return newStorageListing(instances.Result, volumes), err
}

func (m *Model) listFilesystems(ctx context.Context) ([]params.FilesystemDetails, error) {
	item, err := readOne(ctx, m.session, "Storage", "ListFilesystems", params.FilesystemFilters{Filters: []params.FilesystemFilter{{}}},
		func(r params.FilesystemDetailsListResult) *params.Error { return r.Error })
	return item.Result, err
}

func (m *Model) listVolumes(ctx context.Context) ([]params.VolumeDetails, error) {
	item, err := readOne(ctx, m.session, "Storage", "ListVolumes", params.VolumeFilters{Filters: []params.VolumeFilter{{}}},
		func(r params.VolumeDetailsListResult) *params.Error { return r.Error })
	return item.Result, err
}

// disposableStorageAnnotation is on an application whose storage may be destroyed when a machine's removal takes a unit.
// That removal cannot see the application's own settings, so without the annotation it only detaches the storage.
const disposableStorageAnnotation = "terraform-destroy-storage"

// SetKeepStorage records on an application whether its storage must outlive a unit that goes with its machine.
func (m *Model) SetKeepStorage(ctx context.Context, application string, keep bool) error {
	value := "true"
	if keep {
		value = ""
	}
	return m.annotate(ctx, applicationTag(application), map[string]string{disposableStorageAnnotation: value}, nil)
}

func (m *Model) hasDisposableStorage(ctx context.Context, application string) (bool, error) {
	annotations, err := m.annotationsOf(ctx, applicationTag(application))
	if IsUnanswered(err) {
		return false, err
	}
	return annotations[disposableStorageAnnotation] != "", nil // an application that has just gone has no annotations
}

// ErrDirectivesFixed says that the controller cannot change a deployed application's storage directives.
var ErrDirectivesFixed = errors.New("this controller cannot change the storage directives of a deployed application, which only " +
	"recent releases of Juju 3.6 can do; restore the previous value of storage_directives")

// SetStores changes the fields that are set in the given directives. Only storage that is created later is affected.
func (m *Model) SetStores(ctx context.Context, application string, stores Stores) error {
	// A controller that shows no directives cannot confirm one that has just gone with a refresh.
	stores = maps.Clone(stores)
	maps.DeleteFunc(stores, func(store string, _ canon.StorageDirective) bool {
		_, sent := m.directed.Load([2]string{application, store})
		return sent
	})
	if len(stores) == 0 {
		return nil
	}
	can, err := m.Can(ctx, transport.ChangeDirectives)
	if err != nil {
		return err
	}
	if !can {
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
