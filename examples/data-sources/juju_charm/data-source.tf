data "juju_charm" "postgresql" {
  charm   = "postgresql"
  channel = "14/stable"
  base    = "ubuntu@22.04"
}

output "latest_revision" {
  value = data.juju_charm.postgresql.revision
}
