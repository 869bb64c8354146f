variable "password" {
  type      = string
  sensitive = true
}

resource "juju_model" "development" {
  name = "development"
}

resource "juju_secret" "database" {
  model_uuid = juju_model.development.uuid
  name       = "database"
  info       = "The login of the reporting database"

  # On Terraform 1.11 and later, value_wo and value_wo_version = 1
  # in place of value keep the content out of the state.
  value = {
    username = "reports"
    password = var.password
  }
}
