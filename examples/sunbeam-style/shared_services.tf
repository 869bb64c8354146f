module "database" {
  source      = "./modules/shared-service"
  model_uuid  = juju_model.control_plane.uuid
  name        = "mysql"
  charm       = "database-k8s"
  endpoint    = "database"
  units       = 3
  constraints = "mem=2048"
  storage     = { data = "20G" }
  config = {
    max-connections = var.max_connections
    cache-ratio     = var.cache_ratio
  }
}

module "queue" {
  source     = "./modules/shared-service"
  model_uuid = juju_model.control_plane.uuid
  name       = "rabbitmq"
  charm      = "queue-k8s"
  endpoint   = "amqp"
  storage    = { data = "2G" }
}

module "authority" {
  source     = "./modules/shared-service"
  model_uuid = juju_model.control_plane.uuid
  name       = "certificate-authority"
  charm      = "authority-k8s"
  endpoint   = "certificates"
  config     = { common-name = "cloud.example.test" }
}

module "ingress" {
  source     = "./modules/shared-service"
  model_uuid = juju_model.control_plane.uuid
  name       = "traefik"
  charm      = "ingress-k8s"
  endpoint   = "ingress"
}

module "sdn" {
  source     = "./modules/shared-service"
  model_uuid = juju_model.control_plane.uuid
  name       = "ovn-central"
  charm      = "sdn-k8s"
  endpoint   = "sdn"
}

resource "juju_integration" "certificates" {
  for_each   = { ingress = module.ingress.name, sdn = module.sdn.name }
  model_uuid = juju_model.control_plane.uuid

  application {
    name = each.value
  }

  application {
    name = module.authority.name
  }
}
