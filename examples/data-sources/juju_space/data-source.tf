data "juju_space" "alpha" {
  model = "prod"
  name  = "alpha"
}

output "unassigned_subnets" {
  value = data.juju_space.alpha.subnets
}
