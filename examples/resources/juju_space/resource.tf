resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_space" "storage" {
  model_uuid = juju_model.prod.uuid
  name       = "storage"
}
