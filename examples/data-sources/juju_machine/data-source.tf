data "juju_model" "development" {
  name = "development"
}

data "juju_machine" "first" {
  model_uuid = data.juju_model.development.uuid
  machine_id = "0"
}
