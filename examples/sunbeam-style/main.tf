# A small cloud in the style of OpenStack Sunbeam: its APIs run in a Kubernetes
# model, its compute and storage nodes in a machine model, and offers join the two.

terraform {
  required_providers {
    juju = {
      source = "juju/juju"
    }
  }
}

provider "juju" {}

resource "juju_model" "control_plane" {
  name       = "${var.prefix}-control-plane"
  credential = var.kubernetes_credential

  cloud {
    name = var.kubernetes_cloud
  }
}

resource "juju_model" "machines" {
  name   = "${var.prefix}-machines"
  config = { update-status-hook-interval = "10m" }

  cloud {
    name = var.machine_cloud
  }
}

output "model_uuids" {
  description = "The UUID of each model, by name."
  value       = { for model in [juju_model.control_plane, juju_model.machines] : model.name => model.uuid }
}
