package shim

import (
	"maps"
	"testing"
)

func TestObjectsNamedByReplace(t *testing.T) {
	const state = `{"resources": [
		{"mode": "managed", "type": "a", "name": "db", "instances": [{"attributes": {"id": "plain"}}]},
		{"mode": "data", "type": "a", "name": "db", "instances": [{"attributes": {"id": "data"}}]},
		{"mode": "managed", "type": "a", "name": "db2", "instances": [
			{"index_key": 0, "attributes": {"id": "first"}}, {"index_key": 1, "attributes": {"id": "second"}}]},
		{"module": "module.x[\"k\"]", "mode": "managed", "type": "a", "name": "db", "instances": [
			{"index_key": "a b", "attributes": {"id": "nested"}}]}]}`
	for arguments, want := range map[string]map[objectID]bool{
		"terraform\x00apply\x00-target=a.db":       {},
		"terraform\x00apply\x00-replace=a.db":      {{"a", "plain"}: true},
		"plan\x00--replace\x00a.db2[1]\x00-out=p":  {{"a", "second"}: true},
		`-replace='module.x["k"].a.db["a b"]' -no`: {{"a", "nested"}: true},
	} {
		if got := objectsNamedByReplace(normaliseOptions(arguments), []byte(state)); !maps.Equal(got, want) {
			t.Errorf("%q names %v, want %v", arguments, got, want)
		}
	}
}

func TestGeneratesFromState(t *testing.T) {
	for _, test := range []struct {
		version, options string
		want             bool
	}{
		{"1.5.7", "terraform plan -generate-config-out=new.tf ", true},
		{"1.13.5", "terraform plan --generate-config-out new.tf ", true},
		{"1.5.7", "terraform apply ", false},
		{"1.14.0", "terraform plan -generate-config-out=new.tf ", false},
	} {
		if got := generatesFromState(test.version, test.options); got != test.want {
			t.Errorf("%q on %s gives %t, want %t", test.options, test.version, got, test.want)
		}
	}
}
