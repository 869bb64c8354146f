package juju

import (
	"reflect"
	"testing"

	"terraform-provider-juju/juju/client"
)

func TestFlattenSubnet_zonesAreNullUnlessThereAreSome(t *testing.T) {
	for _, test := range []struct {
		zones []string
		want  any
	}{
		{nil, nil},
		{[]string{"north", "east"}, []string{"north", "east"}},
	} {
		if got := flattenSubnet(client.Subnet{Zones: test.zones})["zones"]; !reflect.DeepEqual(got, test.want) {
			t.Errorf("the zones %v are stored as %#v, want %#v", test.zones, got, test.want)
		}
	}
}
