resource "juju_application" "hypervisor" {
  model_uuid  = juju_model.machines.uuid
  name        = "hypervisor"
  units       = var.hypervisors
  constraints = "root-disk=20G mem=8G cores=4"
  config      = { cpu-overcommit = var.cpu_overcommit }

  charm {
    name    = "hypervisor"
    channel = "2024.1/stable"
    base    = "ubuntu@24.04"
  }

  expose {
    cidrs = "192.0.2.0/24"
  }
}

resource "juju_application" "ceph" {
  model_uuid         = juju_model.machines.uuid
  name               = "ceph"
  units              = 2
  storage_directives = { pool = "10G" }

  charm {
    name = "volume-store"
    base = "ubuntu@24.04"
  }
}

# A subordinate: it gets a unit beside each unit that it is integrated with.
resource "juju_application" "monitor" {
  model_uuid = juju_model.machines.uuid
  name       = "monitor"

  charm {
    name = "node-monitor"
    base = "ubuntu@24.04"
  }
}

resource "juju_integration" "monitor" {
  for_each   = { hypervisor = juju_application.hypervisor.name, ceph = juju_application.ceph.name }
  model_uuid = juju_model.machines.uuid

  application {
    name = each.value
  }

  application {
    name     = juju_application.monitor.name
    endpoint = "host"
  }
}

resource "juju_integration" "hypervisor_volumes" {
  model_uuid = juju_model.machines.uuid

  application {
    name = juju_application.hypervisor.name
  }

  application {
    name = juju_application.ceph.name
  }
}

resource "juju_integration" "control_plane" {
  for_each = {
    hypervisor-identity     = { name = juju_application.hypervisor.name, offer_url = juju_offer.identity.url }
    hypervisor-amqp         = { name = juju_application.hypervisor.name, offer_url = module.queue.offer_url }
    hypervisor-certificates = { name = juju_application.hypervisor.name, offer_url = module.authority.offer_url }
    hypervisor-sdn          = { name = juju_application.hypervisor.name, offer_url = module.sdn.offer_url }
    ceph-identity           = { name = juju_application.ceph.name, offer_url = juju_offer.identity.url }
    ceph-amqp               = { name = juju_application.ceph.name, offer_url = module.queue.offer_url }
  }
  model_uuid = juju_model.machines.uuid

  application {
    name = each.value.name
  }

  application {
    offer_url = each.value.offer_url
  }
}

resource "juju_offer" "volumes" {
  model_uuid       = juju_model.machines.uuid
  application_name = juju_application.ceph.name
  endpoints        = ["volumes"]
}
