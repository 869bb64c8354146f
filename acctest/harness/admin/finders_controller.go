package admin

import (
	"slices"
	"strings"

	"github.com/juju/juju/api"
	"github.com/juju/juju/api/client/secretbackends"
	"github.com/juju/juju/rpc/params"
)

// ModelDefaults returns the defaults that are set on a region or, if that is "", on the cloud itself.
func ModelDefaults(controller api.Connection, cloud, region string) (map[string]any, error) {
	var reply params.ModelDefaultsResults
	err := controller.APICall("ModelManager", controller.BestFacadeVersion("ModelManager"), "", "ModelDefaultsForClouds",
		params.Entities{Entities: []params.Entity{{Tag: "cloud-" + cloud}}}, &reply)
	if err != nil {
		return nil, err
	}
	if failure := reply.Results[0].Error; failure != nil {
		return nil, failure
	}
	set := map[string]any{}
	for key, levels := range reply.Results[0].Config {
		if region == "" && levels.Controller != nil {
			set[key] = levels.Controller
		}
		for _, level := range levels.Regions {
			if level.RegionName == region {
				set[key] = level.Value
			}
		}
	}
	return set, nil
}

func findModelDefaults(o object) (bool, error) {
	set, err := ModelDefaults(o.conn, o.attributes["cloud"], o.attributes["region"])
	if params.IsCodeNotFound(err) {
		return false, nil
	}
	for path := range o.attributes {
		if key, inConfig := strings.CutPrefix(path, "config."); inConfig && set[key] != nil {
			return true, nil
		}
	}
	return false, err
}

func findSecretBackend(o object) (bool, error) {
	name := o.attributes["name"]
	backends, err := secretbackends.NewClient(o.conn).ListSecretBackends([]string{name}, false)
	return slices.ContainsFunc(backends, func(backend secretbackends.SecretBackend) bool { return backend.Name == name }), err
}
