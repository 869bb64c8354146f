data "juju_offer" "postgresql" {
  url = "admin/databases.postgresql"
}
