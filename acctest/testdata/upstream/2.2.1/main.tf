# One of each resource that upstream 2.2.1 has too, less the one in secret_backend.tf.
# Machines are made one after another, so that they have the same numbers in every run.

resource "juju_model" "shop" {
  name        = local.model
  config      = { update-status-hook-interval = "10m" }
  annotations = { team = "shop" }
  cloud { name = local.machine_cloud }
}

resource "juju_machine" "spare" {
  model_uuid = juju_model.shop.uuid
  base       = "ubuntu@22.04"
}

resource "juju_application" "db" {
  name               = "db"
  model_uuid         = juju_model.shop.uuid
  constraints        = "arch=amd64 mem=4096M"
  storage_directives = { data = "2G" }
  config             = { port = "5432" }
  trust              = true
  charm {
    name    = "db"
    channel = "14/stable"
    base    = "ubuntu@22.04"
  }
  depends_on = [juju_application.placed]
}

resource "juju_application" "placed" {
  name       = "placed"
  model_uuid = juju_model.shop.uuid
  machines   = [juju_machine.spare.machine_id]
  charm {
    name = "web"
    base = "ubuntu@22.04"
  }
}

resource "juju_application" "web" {
  name              = "web"
  model_uuid        = juju_model.shop.uuid
  units             = 2
  endpoint_bindings = [{ space = "alpha" }]
  charm { name = "web" }
  expose {}
  depends_on = [juju_application.db]
}

resource "juju_application" "logger" {
  name       = "logger"
  model_uuid = juju_model.shop.uuid
  charm { name = "logger" }
}

resource "juju_integration" "web_db" {
  model_uuid = juju_model.shop.uuid
  application { name = juju_application.web.name }
  application {
    name     = juju_application.db.name
    endpoint = "db"
  }
}

resource "juju_action" "backup" {
  model_uuid       = juju_model.shop.uuid
  application_name = juju_application.db.name
  action_name      = "backup"
  unit             = "db/0"
  args             = { target = "tape" }
  depends_on       = [juju_integration.web_db]
}

resource "juju_offer" "db" {
  model_uuid       = juju_model.shop.uuid
  application_name = juju_application.db.name
  endpoints        = ["db"]
}

resource "juju_secret" "token" {
  model_uuid = juju_model.shop.uuid
  name       = "token"
  value      = { token = "example" }
}

resource "juju_access_secret" "token" {
  model_uuid   = juju_model.shop.uuid
  secret_id    = juju_secret.token.secret_id
  applications = [juju_application.web.name]
}

resource "juju_user" "dev" {
  name     = "${local.model}-dev"
  password = "example"
}

resource "juju_access_model" "dev" {
  model_uuid = juju_model.shop.uuid
  access     = "write"
  users      = [juju_user.dev.name]
}

resource "juju_access_offer" "dev" {
  offer_url = juju_offer.db.url
  consume   = [juju_user.dev.name]
}

resource "juju_ssh_key" "dev" {
  model_uuid = juju_model.shop.uuid
  payload    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC dev@example.test"
}

resource "juju_space" "inner" {
  model_uuid = juju_model.shop.uuid
  name       = "inner"
}

resource "juju_subnet" "inner" {
  model_uuid = juju_model.shop.uuid
  cidr       = "203.0.113.0/24"
  space_name = juju_space.inner.name
}

resource "juju_storage_pool" "fast" {
  model_uuid       = juju_model.shop.uuid
  name             = "fast"
  storage_provider = "rootfs"
}

resource "juju_cloud" "maas" {
  name       = "${local.model}-maas"
  type       = "maas"
  auth_types = ["oauth1"]
  endpoint   = "https://maas.example.test"
  regions    = [{ name = "east" }, { name = "west" }]
}

resource "juju_credential" "maas" {
  name       = "deployer"
  auth_type  = "oauth1"
  attributes = { maas-oauth = "example" }
  cloud { name = juju_cloud.maas.name }
}

resource "juju_kubernetes_cloud" "cluster" {
  name                          = "${local.model}-k8s"
  kubernetes_config             = file("kubeconfig")
  skip_service_account_creation = true
}
