# An application that others depend on, and its offer to other models.

terraform {
  required_providers {
    juju = {
      source = "juju/juju"
    }
  }
}

resource "juju_application" "this" {
  model_uuid         = var.model_uuid
  name               = var.name
  units              = var.units
  trust              = true
  constraints        = var.constraints
  config             = var.config
  storage_directives = var.storage

  charm {
    name = var.charm
  }
}

resource "juju_offer" "this" {
  model_uuid       = var.model_uuid
  application_name = juju_application.this.name
  endpoints        = [var.endpoint]
}

output "name" {
  value = juju_application.this.name
}

output "offer_url" {
  value = juju_offer.this.url
}
