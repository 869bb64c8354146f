resource "juju_model" "prod" {
  name = "prod"
}

resource "juju_application" "host" {
  model_uuid = juju_model.prod.uuid

  charm {
    name = "ubuntu"
  }

  expose {}
}

resource "juju_open_ports" "host" {
  model_uuid  = juju_model.prod.uuid
  application = juju_application.host.name
  ports       = "80,443/tcp,8000-8010/udp,icmp"
}
