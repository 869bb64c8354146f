variable "vault_token" {
  type      = string
  ephemeral = true
}

resource "juju_secret_backend" "vault" {
  name                  = "vault"
  backend_type          = "vault"
  token_rotate_interval = "48h"

  # Change the version to send the config again.
  config_wo_version = 1
  config_wo = {
    endpoint = "https://vault.example.com:8200"
    token    = var.vault_token
  }
}

resource "juju_model" "shop" {
  name           = "shop"
  secret_backend = juju_secret_backend.vault.name
}
