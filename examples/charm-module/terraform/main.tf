terraform {
  required_providers {
    juju = {
      source  = "juju/juju"
      version = ">= 1.0"
    }
  }
}

variable "model_uuid" {
  description = "The model to deploy to."
  type        = string
}

variable "database" {
  description = "The name of a PostgreSQL application in that model."
  type        = string
}

variable "config" {
  description = "The charm's options."
  type        = map(string)
  default     = {}
}

variable "units" {
  description = "The number of units."
  type        = number
  default     = 1
}

resource "juju_application" "guestbook" {
  model_uuid = var.model_uuid
  name       = "guestbook"
  config     = var.config
  units      = var.units

  charm {
    name    = "guestbook-k8s"
    channel = "1/stable"
  }
}

resource "juju_integration" "database" {
  model_uuid = var.model_uuid

  application {
    name     = juju_application.guestbook.name
    endpoint = "database"
  }

  application {
    name     = var.database
    endpoint = "database"
  }
}

resource "juju_action" "admin_password" {
  model_uuid       = var.model_uuid
  application_name = juju_application.guestbook.name
  action_name      = "get-admin-password"

  depends_on = [juju_integration.database]
}

output "admin_password" {
  value     = jsondecode(juju_action.admin_password.output).password
  sensitive = true
}
