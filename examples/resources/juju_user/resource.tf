variable "deployer_password" {
  type      = string
  sensitive = true
}

resource "juju_user" "deployer" {
  name         = "deployer"
  display_name = "Deployment pipeline"
  password     = var.deployer_password
}
