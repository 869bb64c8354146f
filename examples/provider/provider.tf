terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

# With no settings, the provider uses the JUJU_* variables, or else the current
# controller of Juju's CLI.
provider "juju" {}

resource "juju_model" "development" {
  name = "development"
}
