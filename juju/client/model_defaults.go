package client

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/juju/juju/rpc/params"
)

// ModelDefaults is the config that new models inherit from a cloud, or from one of its regions.
type ModelDefaults struct {
	client        *Client
	cloud, region string
}

// ModelDefaults finds the defaults of a region or, if that is "", of the whole cloud. It returns a NotFoundError if either
// is missing, since Juju would store defaults for any region and never show them.
func (c *Client) ModelDefaults(ctx context.Context, cloudName, region string) (ModelDefaults, error) {
	cloud, err := c.Cloud(ctx, cloudName)
	if err != nil || region == "" {
		return ModelDefaults{client: c, cloud: cloudName}, err
	}
	i := slices.IndexFunc(cloud.Regions, func(r CloudRegion) bool { return strings.EqualFold(r.Name, region) })
	if i < 0 {
		return ModelDefaults{}, &NotFoundError{"region", cloudName + "/" + region}
	}
	return ModelDefaults{c, cloudName, cloud.Regions[i].Name}, nil
}

// Config reads the keys that are set at this very level: neither Juju's own defaults nor, for a region, the cloud's.
func (d ModelDefaults) Config(ctx context.Context) (map[string]ModelSetting, error) {
	item, err := readOne(ctx, d.client.controller, "ModelManager", "ModelDefaultsForClouds", entities(cloudTag(d.cloud)),
		func(r params.ModelDefaultsResult) *params.Error { return r.Error })
	settings := map[string]ModelSetting{}
	for key, levels := range item.Config {
		if d.region == "" && levels.Controller != nil {
			settings[key] = ModelSetting{key: key, value: params.ConfigValue{Value: levels.Controller}}
		}
		for _, region := range levels.Regions {
			if region.RegionName == d.region {
				settings[key] = ModelSetting{key: key, value: params.ConfigValue{Value: region.Value}}
			}
		}
	}
	return settings, asNotFound(err, "cloud", d.cloud)
}

// Change sets some keys and unsets others. A key that another resource has set in this run stays.
func (d ModelDefaults) Change(ctx context.Context, set map[string]string, unset []string) error {
	c, object := d.client, "the model defaults of "+d.cloud+"/"+d.region
	if len(set) > 0 {
		if err := c.recordGrants(ctx, object, slices.Collect(maps.Keys(set))...); err != nil {
			return err
		}
		if err := d.set(ctx, object, set); err != nil {
			return hideValues(err, set)
		}
	}
	return c.revokeUnlessGranted(ctx, object, unset, func(keys []string) error {
		args := params.ModelUnsetKeys{CloudTag: cloudTag(d.cloud), CloudRegion: d.region, Keys: keys}
		return writeItems(ctx, c.controller, "ModelManager", "UnsetModelDefaults",
			params.UnsetModelDefaults{Keys: []params.ModelUnsetKeys{args}})
	})
}

// set takes turns with other resources, because Juju fails one of two requests that both make a level's first defaults.
func (d ModelDefaults) set(ctx context.Context, object string, config map[string]string) error {
	release, err := d.client.locks.Lock(ctx, object)
	if err != nil {
		return err
	}
	defer release()
	args := params.ModelDefaultValues{CloudTag: cloudTag(d.cloud), CloudRegion: d.region, Config: configArgs(config)}
	return writeItems(ctx, d.client.controller, "ModelManager", "SetModelDefaults",
		params.SetModelDefaults{Config: []params.ModelDefaultValues{args}})
}
