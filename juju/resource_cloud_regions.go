package juju

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-juju/juju/client"
	"terraform-provider-juju/juju/lifecycle"
	"terraform-provider-juju/juju/shim"
)

// Terraform 0.12 and 0.13 have no optional attributes in objects, so each region is a map.
// State gives it every key, so that it reads like upstream's object.
var cloudRegions = shim.ProtocolAttribute{
	Name: "regions", Type: cty.List(cty.Map(cty.String)), Optional: true, Computed: true,
	Description: "The cloud's regions. " +
		"Each has a `name`, and may have its own `endpoint`, `identity_endpoint` and `storage_endpoint`. " +
		"The default is one region named `default`. Juju does not keep their order.",
}

var regionKeys = []string{"name", "endpoint", "identity_endpoint", "storage_endpoint"}

func validateRegions(regions shim.Value) error {
	if regions.IsEmpty() && !regions.IsNull() {
		return errors.New(`a cloud needs at least one region; leave regions out to get one named "default"`)
	}
	seen := map[string]bool{}
	for _, region := range regions.List() {
		if !region.IsKnown() {
			continue
		}
		for _, key := range region.Keys() {
			if !slices.Contains(regionKeys, key) {
				return lifecycle.UnknownNameError("a region", "setting", key, regionKeys)
			}
		}
		name, named := region.Entries()["name"]
		switch {
		case !named || name.IsEmpty():
			return errors.New("each region needs a name")
		case name.IsWhollyKnown() && seen[name.AsString()]:
			return fmt.Errorf("region %q is listed twice", name.AsString())
		}
		seen[name.AsString()] = true
	}
	return nil
}

func regionsOf(regions shim.Value) []client.CloudRegion {
	var found []client.CloudRegion
	for _, region := range regions.List() {
		fields := region.Map()
		found = append(found, client.CloudRegion{
			Name: fields["name"],
			Endpoints: client.CloudEndpoints{
				API: fields["endpoint"], Identity: fields["identity_endpoint"], Storage: fields["storage_endpoint"],
			},
		})
	}
	return found
}

func storeRegions(op *lifecycle.Operation, regions []client.CloudRegion) {
	orNull := func(text string) any {
		if text == "" {
			return nil
		}
		return text
	}
	var stored []map[string]any
	for _, r := range regions {
		stored = append(stored, map[string]any{"name": r.Name, "endpoint": orNull(r.Endpoints.API),
			"identity_endpoint": orNull(r.Endpoints.Identity), "storage_endpoint": orNull(r.Endpoints.Storage)})
	}
	op.SetExactly("regions", stored)
}

func sameRegions(a, b []client.CloudRegion) bool {
	byName := func(x, y client.CloudRegion) int { return cmp.Compare(x.Name, y.Name) }
	return slices.Equal(slices.SortedFunc(slices.Values(a), byName), slices.SortedFunc(slices.Values(b), byName))
}

func planRegions(op *lifecycle.Operation) {
	written := op.Config.At("regions")
	if !written.IsWhollyKnown() {
		op.SetExactly("regions", shim.Unknown)
		return
	}
	wanted, stored := regionsOf(written), regionsOf(op.PriorState.At("regions"))
	if written.IsNull() {
		wanted = []client.CloudRegion{{Name: "default"}}
	}
	// An import cannot know the order of the configured regions, so order is ignored after one.
	if slices.Equal(wanted, stored) || op.Imported() && sameRegions(wanted, stored) {
		op.UsePrior("regions")
	} else {
		storeRegions(op, wanted)
	}
}

func readRegions(op *lifecycle.Operation, live []client.CloudRegion) {
	if !sameRegions(live, regionsOf(op.NewState.At("regions"))) {
		storeRegions(op, live)
	}
}
