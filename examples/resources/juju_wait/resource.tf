resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_application" "db" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_application" "certificates" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "self-signed-certificates"
  }
}

resource "juju_integration" "tls" {
  model_uuid = juju_model.prod.uuid

  application {
    name     = juju_application.db.name
    endpoint = "certificates"
  }

  application {
    name = juju_application.certificates.name
  }
}

resource "juju_wait" "ready" {
  model_uuid   = juju_model.prod.uuid
  applications = [juju_application.db.name, juju_application.certificates.name]

  # Waits after the integration is made, and again after each refresh of the database.
  triggers = {
    integration = juju_integration.tls.id
    revision    = juju_application.db.charm[0].revision
  }

  timeouts {
    create = "20m"
  }
}
