terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

# With no settings, the provider uses the JUJU_* environment variables, or else
# the current controller of the Juju CLI.
provider "juju" {}

resource "juju_model" "development" {
  name = "development"
}
