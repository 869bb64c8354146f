package canon_test

import (
	"strings"
	"testing"

	"terraform-provider-juju/juju/canon"
)

func TestSecretID(t *testing.T) {
	const id = "coj8mulh8b41e8nv6p90"
	for _, text := range []string{id, "secret:" + id, "secret://f1cf7c8e-3ce9-4714-8b93-25a92000e1fe/" + id} {
		if got, err := canon.SecretID(text); got != id || err != nil {
			t.Errorf("SecretID(%q) = %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "hunter2", "secret:hunter2", "vault:" + id, "%hunter2"} {
		if _, err := canon.SecretID(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("SecretID(%q) gave the error %v", text, err)
		}
	}
}

func TestMachinePlacement(t *testing.T) {
	for text, valid := range map[string]bool{
		"": true, "lxd": true, "lxd:0": true, "zone=a,subnet=b": true, "node-1.maas": true,
		"0": false, "0/lxd/1": false, "lxd:first": false, ":0": false,
	} {
		if err := canon.MachinePlacement(text); (err == nil) != valid {
			t.Errorf("MachinePlacement(%q) = %v", text, err)
		}
	}
}
