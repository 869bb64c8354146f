data "juju_action" "backup" {
  model     = "shop"
  action_id = "42"
}

output "backup_results" {
  value = jsondecode(data.juju_action.backup.output)
}
