variable "backup_token" {
  type      = string
  sensitive = true
}

resource "juju_model" "development" {
  name = "development"
}

resource "juju_application" "database" {
  model_uuid = juju_model.development.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_secret" "backups" {
  model_uuid = juju_model.development.uuid
  name       = "backups"
  value      = { token = var.backup_token }
}

resource "juju_access_secret" "backups" {
  model_uuid   = juju_model.development.uuid
  secret_id    = juju_secret.backups.secret_id
  applications = [juju_application.database.name]
}
