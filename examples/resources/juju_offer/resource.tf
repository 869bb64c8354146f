resource "juju_model" "databases" {
  name = "databases"
}

resource "juju_application" "postgresql" {
  model_uuid = juju_model.databases.uuid

  charm {
    name = "postgresql"
  }
}

resource "juju_offer" "postgresql" {
  model_uuid       = juju_model.databases.uuid
  application_name = juju_application.postgresql.name
  endpoints        = ["database"]
}
