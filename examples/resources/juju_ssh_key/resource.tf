variable "public_key" {
  description = "The content of a file such as id_ed25519.pub."
  type        = string
}

resource "juju_model" "shop" {
  name = "shop"
}

resource "juju_ssh_key" "operator" {
  model_uuid = juju_model.shop.uuid
  payload    = var.public_key
}
