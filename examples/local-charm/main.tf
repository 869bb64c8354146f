# Deploys a local charm twice, integrates the two, waits for them, runs an action
# and outputs the leader's address. Pack the charm first:
#
#   (cd charm && zip -qr ../greeter.charm .)
#
# Pack and apply again after an edit, and both applications are refreshed in place.

terraform {
  required_providers {
    juju = {
      source = "juju/juju"
    }
  }
}

provider "juju" {}

variable "model" {
  description = "The name of the model to make."
  type        = string
  default     = "local-charm"
}

variable "cloud" {
  description = "A machine cloud."
  type        = string
  default     = "localhost"
}

locals {
  charm = "${path.module}/greeter.charm"
}

resource "juju_model" "this" {
  name = var.model

  cloud {
    name = var.cloud
  }
}

resource "juju_application" "host" {
  model_uuid = juju_model.this.uuid
  name       = "host"
  units      = 2

  charm {
    path = local.charm
  }
}

resource "juju_application" "guest" {
  model_uuid = juju_model.this.uuid
  name       = "guest"

  charm {
    path = local.charm
  }
}

resource "juju_integration" "visit" {
  model_uuid = juju_model.this.uuid

  application {
    name     = juju_application.host.name
    endpoint = "guests"
  }

  application {
    name     = juju_application.guest.name
    endpoint = "host"
  }
}

resource "juju_wait" "ready" {
  model_uuid   = juju_model.this.uuid
  applications = [juju_application.host.name, juju_application.guest.name]

  triggers = {
    integration = juju_integration.visit.id
    charm       = juju_application.host.charm_hash
  }
}

resource "juju_action" "greet" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.host.name
  action_name      = "greet"
  args             = { name = "Terraform" }

  depends_on = [juju_wait.ready]
}

# A wait's ID is its model's UUID, so this is read once the units are ready.
data "juju_application" "host" {
  model_uuid = juju_wait.ready.id
  name       = juju_application.host.name
}

output "greeted" {
  description = "The name that the action greeted."
  value       = jsondecode(juju_action.greet.output).name
}

output "leader_address" {
  description = "The address of the unit that leads the host application."
  value       = data.juju_application.host.address
}
