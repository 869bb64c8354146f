# What the module expects to exist: a model with a database.
terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

resource "juju_model" "test" {
  name = "test"
}

resource "juju_application" "database" {
  model_uuid = juju_model.test.uuid

  charm {
    name    = "postgresql-k8s"
    channel = "14/stable"
  }
}

output "model_uuid" {
  value = juju_model.test.uuid
}

output "database" {
  value = juju_application.database.name
}
