data "juju_model" "development" {
  name = "development"
}

data "juju_storage_pool" "fast" {
  model_uuid = data.juju_model.development.uuid
  name       = "fast"
}
