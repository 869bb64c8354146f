package acctest

import (
	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/juju/client/transport"
)

var needsSecrets = harness.Capability(transport.Secrets)

// ifCan returns a part of a configuration that only a controller with the capability takes, and otherwise "".
func ifCan(tf *harness.Test, capability transport.Capability, hcl string) string {
	if !tf.Can(capability) {
		return ""
	}
	return hcl
}

// deployCall names the call by which the provider deploys a charm from Charmhub.
func deployCall(tf *harness.Test) string {
	return "Application.Deploy" + ifCan(tf, transport.DeployFromRepository, "FromRepository")
}
