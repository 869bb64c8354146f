# An API, its own router to the database, and their integrations.

terraform {
  required_providers {
    juju = {
      source = "juju/juju"
    }
  }
}

resource "juju_application" "api" {
  model_uuid = var.model_uuid
  name       = var.name
  trust      = true
  config = {
    region = "RegionOne"
    debug  = false
  }

  charm {
    name    = var.charm
    channel = "2024.1/stable"
  }
}

resource "juju_application" "router" {
  model_uuid = var.model_uuid
  name       = "${var.name}-router"

  charm {
    name    = "database-router-k8s"
    channel = "8.0/stable"
  }
}

resource "juju_integration" "router" {
  model_uuid = var.model_uuid

  application {
    name     = juju_application.router.name
    endpoint = "backend"
  }

  application {
    name = var.database
  }
}

resource "juju_integration" "api" {
  for_each   = merge(var.backends, { database = juju_application.router.name })
  model_uuid = var.model_uuid

  application {
    name     = juju_application.api.name
    endpoint = each.key
  }

  application {
    name = each.value
  }
}

output "name" {
  value = juju_application.api.name
}
