variable "maas_api_key" {
  type      = string
  sensitive = true
}

resource "juju_credential" "deployer" {
  name      = "deployer"
  auth_type = "oauth1"

  cloud {
    name = "maas-east"
  }

  attributes = {
    maas-oauth = var.maas_api_key
  }
}
