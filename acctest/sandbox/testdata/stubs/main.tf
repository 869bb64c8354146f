# No charm that this configuration names exists.
terraform {
  required_providers {
    juju = { source = "juju/juju" }
  }
}

resource "juju_model" "core" {
  name = "core"
  cloud {
    name = "localhost"
  }
}

resource "juju_application" "db" {
  model_uuid         = juju_model.core.uuid
  config             = { port = 5432, owner = juju_model.core.uuid }
  storage_directives = { data = "2,1G" }
  charm {
    name = "database"
    base = "ubuntu@26.04"
  }
}

resource "juju_application" "agent" {
  model_uuid = juju_model.core.uuid
  charm {
    name = "agent"
    base = "ubuntu@26.04"
  }
}

resource "juju_integration" "agent" {
  model_uuid = juju_model.core.uuid
  application {
    name     = juju_application.db.name
    endpoint = "juju-info"
  }
  application {
    name = juju_application.agent.name
  }
}

resource "juju_offer" "sql" {
  model_uuid       = juju_model.core.uuid
  name             = "sql"
  application_name = juju_application.db.name
  endpoints        = ["sql"]
}

resource "juju_offer" "backups" {
  model_uuid       = juju_model.core.uuid
  name             = "backups"
  application_name = juju_application.db.name
  endpoints        = ["backups"]
}

module "consumer" {
  count       = 1
  source      = "./consumer"
  sql_url     = juju_offer.sql.url
  backups_url = juju_offer.backups.url
}

resource "juju_action" "password" {
  model_uuid       = juju_model.core.uuid
  application_name = juju_application.db.name
  action_name      = "get-password"
  args             = { user = "admin" }
}

output "password" {
  value = jsondecode(juju_action.password.output).password
}
