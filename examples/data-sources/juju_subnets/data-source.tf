data "juju_subnets" "public" {
  model      = "prod"
  space_name = "public"
}

output "public_cidrs" {
  value = keys(data.juju_subnets.public.subnets)
}
