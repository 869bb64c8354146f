locals {
  # The application that answers each endpoint of an API.
  backends = {
    ingress      = module.ingress.name
    certificates = module.authority.name
    amqp         = module.queue.name
    sdn          = module.sdn.name
  }

  # The endpoints that each API uses, besides identity, ingress and certificates.
  apis = {
    cinder    = ["amqp"]
    glance    = ["amqp"]
    horizon   = []
    neutron   = ["amqp", "sdn"]
    nova      = ["amqp"]
    octavia   = ["amqp", "sdn"]
    placement = []
  }
}

module "keystone" {
  source     = "./modules/api-service"
  model_uuid = juju_model.control_plane.uuid
  name       = "keystone"
  charm      = "identity-k8s"
  database   = module.database.name
  backends   = { for endpoint in ["ingress", "certificates"] : endpoint => local.backends[endpoint] }
}

module "api" {
  source     = "./modules/api-service"
  for_each   = local.apis
  model_uuid = juju_model.control_plane.uuid
  name       = each.key
  charm      = "api-k8s"
  database   = module.database.name
  backends = merge(
    { identity = module.keystone.name },
    { for endpoint in concat(["ingress", "certificates"], each.value) : endpoint => local.backends[endpoint] },
  )
}

resource "juju_offer" "identity" {
  model_uuid       = juju_model.control_plane.uuid
  application_name = module.keystone.name
  endpoints        = ["identity"]
}

resource "juju_integration" "images_on_volumes" {
  model_uuid = juju_model.control_plane.uuid

  application {
    name = module.api["glance"].name
  }

  application {
    offer_url = juju_offer.volumes.url
  }
}
