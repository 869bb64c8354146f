resource "juju_model" "development" {
  name = "development"
}

resource "juju_application" "database" {
  model_uuid = juju_model.development.uuid

  charm {
    name = "postgresql"
  }
}

data "juju_secret" "backups" {
  model_uuid = juju_model.development.uuid
  name       = "backups"
}

resource "juju_access_secret" "backups" {
  model_uuid   = juju_model.development.uuid
  secret_id    = data.juju_secret.backups.secret_id
  applications = [juju_application.database.name]
}
