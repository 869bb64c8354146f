resource "juju_model" "development" {
  name = "development"
}

resource "juju_application" "database" {
  model_uuid = juju_model.development.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_application" "certificates" {
  model_uuid = juju_model.development.uuid

  charm {
    name = "self-signed-certificates"
  }
}

resource "juju_integration" "tls" {
  model_uuid = juju_model.development.uuid

  application {
    name     = juju_application.database.name
    endpoint = "certificates"
  }

  # The endpoint is optional when there is only one way to integrate the two.
  application {
    name = juju_application.certificates.name
  }
}

# An integration with an offer of another model.
resource "juju_integration" "backups" {
  model_uuid = juju_model.development.uuid

  application {
    name = juju_application.database.name
  }

  application {
    offer_url = "admin/storage.s3-integrator"
  }
}
