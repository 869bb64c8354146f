terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

variable "sql_url" {}
variable "backups_url" {}

resource "juju_model" "apps" {
  name = "apps"
}

resource "juju_application" "web" {
  model_uuid = juju_model.apps.uuid
  charm {
    name = "web-k8s"
  }
}

resource "juju_integration" "sql" {
  for_each   = { only = var.sql_url }
  model_uuid = juju_model.apps.uuid
  application {
    name     = juju_application.web.name
    endpoint = "db"
  }
  application {
    offer_url = each.value
  }
}

resource "juju_integration" "backups" {
  model_uuid = juju_model.apps.uuid
  application {
    offer_url = var.backups_url
  }
  application {
    name     = juju_application.web.name
    endpoint = "archive"
  }
}
