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

  # Refer to the subnet, not the space, so that the subnet stays in the space for as
  # long as the application exists.
  endpoint_bindings = [{ space = juju_subnet.storage.space_name }]

  charm {
    name = "postgresql"
  }
}
