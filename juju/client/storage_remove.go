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

// resumeStorageRemovals comes before a model's removal. If a removal's connection was cut, Juju 4 may have marked storage
// as dying without scheduling its removal, and the model would wait for that storage for ever.
func (p permit) resumeStorageRemovals(ctx context.Context) error {
	if len(p.inventory.storage.dying) == 0 || p.how.Force {
		return nil
	}
	if finishes, err := p.model.Can(ctx, transport.FinishesCutCalls); finishes || err != nil {
		return err
	}
	return p.destroyStorage(ctx, p.inventory.storage.dying)
}
