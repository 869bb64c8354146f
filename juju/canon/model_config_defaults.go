package canon

import (
	"slices"

	"github.com/juju/juju/environs/config"
)

// cloudStorageSources are the storage providers that the clouds write into the config of each new model.
var cloudStorageSources = []string{"azure", "cinder", "ebs", "gce", "kubernetes", "lxd", "maas"}

// ModelConfigFilledIn reports whether Juju gives a new model this value unasked. It then shows the value as set on the model.
func ModelConfigFilledIn(key, text string) bool {
	switch key {
	case config.StorageDefaultBlockSourceKey, config.StorageDefaultFilesystemSourceKey:
		return slices.Contains(cloudStorageSources, text)
	case config.ContainerNetworkingMethod: // Juju picks one of these by what the cloud can do
		return text == "local" || text == "provider"
	case config.ResourceTagsKey:
		return text == ""
	}
	filled, refilled := refilledWhenEmpty[key]
	return refilled && text == filled
}
