package acctest

import (
	"fmt"
	"testing"

	"terraform-provider-juju/acctest/harness"
)

func TestDataSourceCharm(t *testing.T) {
	tf := harness.New(t, harness.SandboxControl)
	charm := func(label, arguments string) string {
		return fmt.Sprintf("data \"juju_charm\" %q {\nstore_url = %q\n%s\n}\n", label, tf.Sandbox.Info.CharmhubURL, arguments)
	}
	tf.Setenv("CHARMHUB_URL", tf.Sandbox.Info.CharmhubURL)
	tf.Apply(charm("default", `charm = "db"`) +
		charm("edge", "charm = \"db\"\nchannel = \"14/edge\"\nbase = \"ubuntu@24.04\"\narchitecture = \"arm64\"") +
		charm("closed", "charm = \"db\"\nchannel = \"14/beta\"") +
		charm("pinned", "charm = \"db\"\nrevision = 5") +
		`data "juju_charm" "web" { charm = "web" }`)
	for label, attributes := range map[string]map[string]string{
		"default": {"revision": "1", "channel": "14/stable", "base": "ubuntu@24.04", "provides.db": "sql", "provides.metrics": "metrics", "requires.%": "0"},
		"edge":    {"revision": "3", "channel": "14/edge", "base": "ubuntu@24.04", "resources.schema": "3"},
		"closed":  {"revision": "2", "channel": "14/beta"},
		"pinned":  {"revision": "5", "base": "ubuntu@24.04", "provides.%": "1"},
		"web":     {"requires.db": "sql", "resources.%": "0"},
	} {
		for path, want := range attributes {
			tf.ExpectAttr("data.juju_charm."+label, path, want)
		}
	}
	tf.PlanFails(charm("unknown", `charm = "no-such-charm"`)+charm("old", "charm = \"db\"\nchannel = \"16/edge\"\nbase = \"ubuntu@22.04\"\narchitecture = \"s390x\""),
		`Cannot read charm "no-such-charm"`).ExpectError(`Cannot read charm "db"`, "No revision was found")
}
