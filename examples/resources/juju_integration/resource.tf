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

  # An endpoint may be left out when only one fits.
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
