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

  # To keep the content out of the state, use value_wo and value_wo_version = 1
  # instead of value. That needs Terraform 1.11 or later.
  value = {
    username = "reports"
    password = var.password
  }
}
