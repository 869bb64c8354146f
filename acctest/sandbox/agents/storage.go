package agents

import (
	"cmp"
	"slices"
	"strings"

	"github.com/juju/errors"
	"github.com/juju/juju/core/status"
	"github.com/juju/juju/state"
	"github.com/juju/names/v5"
)

// storageBackend names what is used of a type that Juju does not export.
type storageBackend interface {
	UnitStorageAttachments(names.UnitTag) ([]state.StorageAttachment, error)
	RemoveStorageAttachment(names.StorageTag, names.UnitTag, bool) error

	Filesystem(names.FilesystemTag) (state.Filesystem, error)
	FilesystemAttachments(names.FilesystemTag) ([]state.FilesystemAttachment, error)
	SetFilesystemInfo(names.FilesystemTag, state.FilesystemInfo) error
	SetFilesystemAttachmentInfo(names.Tag, names.FilesystemTag, state.FilesystemAttachmentInfo) error
	RemoveFilesystemAttachment(names.Tag, names.FilesystemTag, bool) error
	RemoveFilesystem(names.FilesystemTag) error

	Volume(names.VolumeTag) (state.Volume, error)
	VolumeAttachments(names.VolumeTag) ([]state.VolumeAttachment, error)
	SetVolumeInfo(names.VolumeTag, state.VolumeInfo) error
	SetVolumeAttachmentInfo(names.Tag, names.VolumeTag, state.VolumeAttachmentInfo) error
	RemoveVolumeAttachment(names.Tag, names.VolumeTag, bool) error
	RemoveVolume(names.VolumeTag) error
}

// detachStorage lets go of what Juju's clean-ups have marked. They decide
// whether storage is destroyed or kept, so a dying unit waits for them.
func (m *model) detachStorage(u *state.Unit) error {
	attachments, err := m.storage.UnitStorageAttachments(u.UnitTag())
	if err != nil {
		return err
	}
	for _, a := range attachments {
		if a.Life() != state.Alive {
			if err := m.storage.RemoveStorageAttachment(a.StorageInstance(), a.Unit(), false); err != nil {
				return err
			}
		}
	}
	return nil
}

// hostReady reports whether storage can be attached to a machine or a pod.
func (m *model) hostReady(host names.Tag, waiter task) bool {
	if host.Kind() == names.MachineTagKind {
		return m.machineReady(host.Id(), waiter)
	}
	if m.started(host.Id()) == nil {
		m.await(task{unitKind, host.Id()}, waiter)
		return false
	}
	return true
}

func (m *model) stepFilesystem(id string) error {
	tag := names.NewFilesystemTag(id)
	filesystem, err := m.storage.Filesystem(tag)
	if err != nil {
		return err
	}
	if filesystem.Life() == state.Dead {
		return m.storage.RemoveFilesystem(tag)
	}
	attachments, err := m.storage.FilesystemAttachments(tag)
	if err != nil {
		return err
	}
	for _, a := range attachments {
		if a.Life() != state.Alive {
			return m.storage.RemoveFilesystemAttachment(a.Host(), tag, false)
		}
	}
	if filesystem.Life() != state.Alive {
		return nil
	}
	if params, pending := filesystem.Params(); pending {
		return m.createFilesystem(filesystem, params)
	}
	for _, a := range attachments {
		if params, pending := a.Params(); pending {
			if !m.hostReady(a.Host(), task{filesystemKind, id}) {
				return nil
			}
			info := state.FilesystemAttachmentInfo{MountPoint: cmp.Or(params.Location, "/srv/"+id), ReadOnly: params.ReadOnly}
			return m.storage.SetFilesystemAttachmentInfo(a.Host(), tag, info)
		}
	}
	return reportAttached(filesystem, len(attachments) > 0)
}

func (m *model) createFilesystem(filesystem state.Filesystem, params state.FilesystemParams) error {
	tag := filesystem.FilesystemTag()
	if volume, err := filesystem.Volume(); err == nil {
		if attached, err := m.volumeAttached(volume); err != nil || !attached {
			m.await(task{volumeKind, volume.Id()}, task{filesystemKind, tag.Id()})
			return err
		}
	} else if !errors.Is(err, state.ErrNoBackingVolume) {
		return err
	}
	return m.storage.SetFilesystemInfo(tag, state.FilesystemInfo{Size: params.Size, FilesystemId: tag.String()})
}

func (m *model) volumeAttached(tag names.VolumeTag) (bool, error) {
	attachments, err := m.storage.VolumeAttachments(tag)
	for _, a := range attachments {
		if _, err := a.Info(); err == nil {
			return true, nil
		}
	}
	return false, err
}

func (m *model) stepVolume(id string) error {
	tag := names.NewVolumeTag(id)
	volume, err := m.storage.Volume(tag)
	if err != nil {
		return err
	}
	if volume.Life() == state.Dead {
		return m.storage.RemoveVolume(tag)
	}
	attachments, err := m.storage.VolumeAttachments(tag)
	if err != nil {
		return err
	}
	for _, a := range attachments {
		if a.Life() != state.Alive {
			return m.storage.RemoveVolumeAttachment(a.Host(), tag, false)
		}
	}
	if volume.Life() != state.Alive {
		return nil
	}
	if params, pending := volume.Params(); pending {
		return m.storage.SetVolumeInfo(tag, state.VolumeInfo{Size: params.Size, VolumeId: tag.String(), Persistent: volume.Detachable()})
	}
	for _, a := range attachments {
		if _, err := a.Info(); errors.Is(err, errors.NotProvisioned) {
			return m.attachVolume(tag, a.Host())
		}
	}
	return reportAttached(volume, len(attachments) > 0)
}

func (m *model) attachVolume(tag names.VolumeTag, host names.Tag) error {
	self := task{volumeKind, tag.Id()}
	if !m.hostReady(host, self) {
		return nil
	}
	info := state.VolumeAttachmentInfo{DeviceName: "disk" + strings.ReplaceAll(tag.Id(), "/", "-")}
	if err := m.storage.SetVolumeAttachmentInfo(host, tag, info); err != nil {
		return err
	}
	if host.Kind() == names.UnitTagKind {
		volumes := m.application(applicationOf(host.Id())).volumes
		if !slices.Contains(volumes[host.Id()], tag.String()) {
			volumes[host.Id()] = append(volumes[host.Id()], tag.String())
		}
	}
	m.release(self)
	return nil
}

type statusHolder interface {
	status.StatusGetter
	status.StatusSetter
}

func reportAttached(holder statusHolder, attached bool) error {
	wanted := status.Detached
	if attached {
		wanted = status.Attached
	}
	if current, err := holder.Status(); err != nil || current.Status == wanted {
		return err
	}
	return holder.SetStatus(status.StatusInfo{Status: wanted})
}
