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
	machines := p.inventory.lossOf(target).Names[LostMachines]
	if target.Machine != "" && !slices.Contains(p.inventory.contentsOf(target).occupied, target.Machine) {
		machines = append(machines, target.Machine)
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
		if machine, bound := names.FilesystemMachine(tag); bound && slices.Contains(machines, machine.Id()) {
			doomed = append(doomed, storageInstanceOf(*filesystem.Storage).ID)
		}
	}
	return doomed, nil
}

// removeDetachedStorage comes before a model's removal, since Juju 4 leaves such storage and waits for it for ever. It includes
// dying storage, whose removal a cut connection may have kept Juju from scheduling.
func (p permit) removeDetachedStorage(ctx context.Context) error {
	if p.inventory.Status == nil || p.how.KeepStorage {
		return nil
	}
	if byItself, err := p.model.Can(ctx, transport.DestroysDetached); byItself || err != nil {
		return err
	}
	storage, err := p.model.storage.Fresh(ctx) // this run may have detached some since the gate's reading
	if err != nil {
		return p.model.notFoundIfModelGone(ctx, err)
	}
	return p.destroyStorage(ctx, storage.detached)
}
