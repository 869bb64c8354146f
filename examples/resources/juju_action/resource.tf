resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_application" "db" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_wait" "db" {
  model_uuid   = juju_model.prod.uuid
  applications = [juju_application.db.name]
}

resource "juju_action" "backup" {
  model_uuid       = juju_model.prod.uuid
  application_name = juju_application.db.name
  action_name      = "create-backup"
  args             = { type = "full" }

  # Runs again after each refresh of the charm.
  triggers = { revision = juju_application.db.charm[0].revision }

  depends_on = [juju_wait.db]
}

output "backup_status" {
  value = jsondecode(juju_action.backup.output)["backup-status"]
}
