# These need Terraform 1.11 and a Vault.

variable "vault" { type = map(string) }

resource "juju_secret_backend" "vault" {
  name                  = "${local.model}-vault"
  backend_type          = "vault"
  token_rotate_interval = "48h0m0s"
  config_wo             = var.vault
  config_wo_version     = 1
}

resource "juju_model" "vault" {
  name           = "${local.model}-vault"
  secret_backend = juju_secret_backend.vault.name
  cloud { name = local.machine_cloud }
}
