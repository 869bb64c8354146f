data "juju_model" "development" {
  name  = "development"
  owner = "admin"
}
