resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_space" "storage" {
  model_uuid = juju_model.prod.uuid
  name       = "storage"
}

resource "juju_subnet" "storage" {
  model_uuid = juju_model.prod.uuid
  cidr       = "198.51.100.0/24"
  space_name = juju_space.storage.name
}

resource "juju_application" "db" {
  model_uuid = juju_model.prod.uuid

  # Through the subnet, so that the space is never empty while the application exists.
  endpoint_bindings = [{ space = juju_subnet.storage.space_name }]

  charm {
    name = "postgresql"
  }
}
