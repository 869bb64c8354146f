data "juju_model" "development" {
  name = "development"
}

data "juju_secret" "database" {
  model_uuid = data.juju_model.development.uuid
  name       = "database"
}
