package client

import (
	"cmp"
	"context"

	"github.com/juju/charm/v12"

	"terraform-provider-juju/juju/canon"
)

// CompleteStores returns the directive that Juju makes of the requested one, or of none, for each store of an application.
// It is for a controller that shows no directives, and whose storage comes into being only some time after a deploy.
func (m *Model) CompleteStores(ctx context.Context, application string, requested Stores) (Stores, error) {
	declared, err := m.charmByApplicationName(ctx, application)
	if err != nil {
		return nil, err
	}
	config, err := m.config.Recent(ctx)
	if err != nil {
		return nil, err
	}
	blockPool := canon.FormatValue(config["storage-default-block-source"].Value)
	filesystemPool := canon.FormatValue(config["storage-default-filesystem-source"].Value)
	complete := Stores{}
	for name, store := range declared.meta.Storage {
		fallback, ofModel := "rootfs", cmp.Or(filesystemPool, blockPool)
		if store.Type == charm.StorageBlock {
			fallback, ofModel = "loop", blockPool
		}
		if m.Kubernetes() {
			fallback = "kubernetes"
		}
		directive, isRequested := requested[name]
		if isRequested { // only then does the model's default pool count
			directive.Pool, directive.Count = cmp.Or(directive.Pool, ofModel), max(directive.Count, 1)
		}
		complete[name] = canon.StorageDirective{
			Pool:    cmp.Or(directive.Pool, fallback),
			SizeMiB: cmp.Or(directive.SizeMiB, store.MinimumSize, 1024),
			Count:   cmp.Or(directive.Count, uint64(store.CountMin)),
		}
	}
	return complete, nil
}
