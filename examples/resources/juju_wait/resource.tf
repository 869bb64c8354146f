resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_application" "db" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_application" "proxy" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "pgbouncer"
  }
}

resource "juju_integration" "db" {
  model_uuid = juju_model.prod.uuid

  application {
    name = juju_application.db.name
  }

  application {
    name = juju_application.proxy.name
  }
}

resource "juju_wait" "ready" {
  model_uuid   = juju_model.prod.uuid
  applications = [juju_application.db.name, juju_application.proxy.name]

  # Waits after the integration is made, and again after each refresh of the database.
  triggers = {
    integration = juju_integration.db.id
    revision    = juju_application.db.charm[0].revision
  }

  timeouts {
    create = "20m"
  }
}
