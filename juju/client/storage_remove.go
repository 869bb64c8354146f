package client

import (
	"context"
	"slices"

	"github.com/juju/names/v5"

	"terraform-provider-juju/juju/client/transport"
)

// doomedStorage lists the storage on the own disks of the machines that a forced removal takes. It cannot outlive them, and must
// be removed once its units have gone. Otherwise Juju removes only its filesystem, and Juju 2.9 then fails to list any
// storage of the model.
func (p permit) doomedStorage(ctx context.Context, target Target) (doomed []string, err error) {
	if !p.how.Force || p.model.Kubernetes() || len(p.inventory.storage.instances) == 0 {
		return nil, nil
	}
	loss := p.inventory.lossOf(target)
	machines, lost := loss.Names[LostMachines], loss.Names[LostStorage]
	if target.Machine != "" && !slices.Contains(p.inventory.contentsOf(target).occupied, target.Machine) {
		machines, lost = append(machines, target.Machine), slices.Concat(lost, p.inventory.storage.detached)
	}
	if len(machines) == 0 {
		return nil, nil
	}
	filesystems, err := p.model.listFilesystems(ctx)
	if err != nil {
		return nil, p.model.notFoundIfModelGone(ctx, err)
	}
	for _, filesystem := range filesystems {
		tag, err := names.ParseFilesystemTag(filesystem.FilesystemTag)
		if err != nil || filesystem.Storage == nil {
			continue
		}
		id := storageInstanceOf(*filesystem.Storage).ID // one that the gate has not seen may be another application's
		if machine, bound := names.FilesystemMachine(tag); bound && slices.Contains(machines, machine.Id()) && slices.Contains(lost, id) {
			doomed = append(doomed, id)
		}
	}
	return doomed, nil
}

// detachedStorage lists what must be removed once a model's removal has begun, since Juju 4 leaves it and waits for it for
// ever. It includes dying storage, whose removal a cut connection may have kept Juju from scheduling.
func (p permit) detachedStorage(ctx context.Context) ([]string, error) {
	if p.how.Force || p.how.KeepStorage {
		return nil, nil
	}
	if byItself, err := p.model.Can(ctx, transport.DestroysDetached); byItself || err != nil {
		return nil, err
	}
	storage, err := p.model.storage.Fresh(ctx) // this run may have detached some since the gate's reading
	return storage.detached, p.model.notFoundIfModelGone(ctx, err)
}
