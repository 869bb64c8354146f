resource "juju_wait" "db" {
  model        = "prod"
  applications = ["db"]
}

# A wait's ID is its model's UUID, so this is read once the units are ready.
data "juju_application" "db" {
  model_uuid = juju_wait.db.id
  name       = "db"
}

output "unit_addresses" {
  value = { for unit in data.juju_application.db.units : unit.name => unit.address }
}
