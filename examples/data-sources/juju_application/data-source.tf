resource "juju_wait" "db" {
  model        = "prod"
  applications = ["db"]
}

# The id of a juju_wait is the model's UUID, and is known only after the wait.
# So this data source is read once the units are ready.
data "juju_application" "db" {
  model_uuid = juju_wait.db.id
  name       = "db"
}

output "unit_addresses" {
  value = { for unit in data.juju_application.db.units : unit.name => unit.address }
}
