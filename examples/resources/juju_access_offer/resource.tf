resource "juju_access_offer" "database" {
  offer_url = "admin/data.postgresql"
  consume   = ["deployer"]
  read      = ["auditor"]
}
