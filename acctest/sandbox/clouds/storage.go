package clouds

import (
	"github.com/juju/errors"
	"github.com/juju/juju/cloud"
	"github.com/juju/juju/storage"
)

var (
	lxdStorage        = storageProvider{lxdType, storage.StorageKindFilesystem}.registry()
	kubernetesStorage = storageProvider{cloud.CloudTypeKubernetes, storage.StorageKindBlock}.registry()
)

// storageProvider is a cloud's own storage, which outlives machines. Juju adds
// rootfs, tmpfs and loop by itself.
type storageProvider struct {
	name storage.ProviderType
	kind storage.StorageKind
}

func (p storageProvider) registry() storage.ProviderRegistry {
	return storage.StaticProviderRegistry{Providers: map[storage.ProviderType]storage.Provider{p.name: p}}
}

func (p storageProvider) Supports(kind storage.StorageKind) bool { return kind == p.kind }
func (storageProvider) Scope() storage.Scope                     { return storage.ScopeEnviron }
func (storageProvider) Dynamic() bool                            { return true }
func (storageProvider) Releasable() bool                         { return true }
func (storageProvider) ValidateConfig(*storage.Config) error     { return nil }

func (p storageProvider) ValidateForK8s(map[string]any) error {
	if p.name != cloud.CloudTypeKubernetes {
		return errors.NotValidf("storage provider type %q", p.name)
	}
	return nil
}

func (p storageProvider) DefaultPools() []*storage.Config {
	if p.name != lxdType {
		return nil
	}
	var pools []*storage.Config
	for _, driver := range []string{"zfs", "btrfs"} {
		// NewConfig refuses only attributes that are not set here.
		pool, _ := storage.NewConfig("lxd-"+driver, p.name, storage.Attrs{"driver": driver, "lxd-pool": "juju-" + driver})
		pools = append(pools, pool)
	}
	return pools
}

func (storageProvider) VolumeSource(*storage.Config) (storage.VolumeSource, error) {
	return nil, errors.NotSupportedf("importing volumes")
}

func (storageProvider) FilesystemSource(*storage.Config) (storage.FilesystemSource, error) {
	return nil, errors.NotSupportedf("importing filesystems")
}
