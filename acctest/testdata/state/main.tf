# The configuration behind state.json. It has every resource type, and depends_on fixes the numbers that Juju hands out.

resource "juju_model" "this" {
  name        = local.model
  constraints = "cores=1"
  config      = { update-status-hook-interval = "10m" }
  annotations = { team = "shop" }
  cloud { name = local.machine_cloud }
}

resource "juju_machine" "host" {
  model_uuid        = juju_model.this.uuid
  name              = "host"
  base              = "ubuntu@22.04"
  constraints       = "cores=2 mem=2G"
  wait_for_hostname = true
}

resource "juju_application" "db" {
  model_uuid         = juju_model.this.uuid
  name               = "db"
  constraints        = "mem=4G"
  storage_directives = { data = "2G" }
  config             = { port = 5433, password = juju_secret.token.secret_uri }
  granted_secrets    = [juju_secret.token.secret_id]
  trust              = true
  charm {
    name    = "db"
    channel = "14/stable"
  }
  depends_on = [juju_machine.host]
}

resource "juju_application" "web" {
  model_uuid        = juju_model.this.uuid
  name              = "web"
  units             = 0
  endpoint_bindings = [{ space = "alpha" }]
  charm { name = "web" }
  expose { cidrs = "192.0.2.0/24" }
}

resource "juju_application" "removing" {
  model_uuid = juju_model.this.uuid
  name       = "removing"
  charm { name = "web" }
  depends_on = [juju_machine.imported]
}

resource "juju_integration" "web_db" {
  model_uuid = juju_model.this.uuid
  application { name = juju_application.web.name }
  application {
    name     = juju_application.db.name
    endpoint = "db"
  }
}

resource "juju_offer" "db" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.db.name
  endpoints        = ["db"]
}

resource "juju_wait" "db" {
  model_uuid   = juju_model.this.uuid
  applications = [juju_application.db.name]
  settle_time  = "0s"
}

resource "juju_action" "backup" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.db.name
  action_name      = "backup"
  args             = { copies = 3 }
  depends_on       = [juju_wait.db]
}

resource "juju_secret" "token" {
  model_uuid = juju_model.this.uuid
  name       = "token"
  info       = "An example"
  value      = { token = "example" }
}

resource "juju_access_secret" "token" {
  model_uuid   = juju_model.this.uuid
  secret_id    = juju_secret.token.secret_id
  applications = [juju_application.web.name]
}

resource "juju_space" "storage" {
  model_uuid = juju_model.this.uuid
  name       = "storage"
}

resource "juju_subnet" "storage" {
  model_uuid = juju_model.this.uuid
  cidr       = "198.51.100.0/24"
  space_name = juju_space.storage.name
}

resource "juju_storage_pool" "fast" {
  model_uuid       = juju_model.this.uuid
  name             = "fast"
  storage_provider = "tmpfs"
  attributes       = { size = 2 }
}

resource "juju_ssh_key" "dev" {
  model_uuid = juju_model.this.uuid
  payload    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC dev@example.test"
}

resource "juju_user" "dev" {
  name         = "${local.model}-dev"
  display_name = "Developer"
  password     = "example"
}

resource "juju_access_model" "dev" {
  model_uuid = juju_model.this.uuid
  access     = "read"
  users      = [juju_user.dev.name]
}

resource "juju_access_offer" "dev" {
  offer_url = juju_offer.db.url
  consume   = [juju_user.dev.name]
}

resource "juju_cloud" "private" {
  name       = "${local.model}-cloud"
  type       = "openstack"
  auth_types = ["userpass"]
  regions    = [{ name = "east" }, { name = "west" }]
}

resource "juju_credential" "deployer" {
  name       = "deployer"
  auth_type  = "userpass"
  attributes = { username = "deployer", password = "example" }
  cloud { name = juju_cloud.private.name }
}

resource "juju_kubernetes_cloud" "cluster" {
  name                          = "${local.model}-cluster"
  kubernetes_config             = file("kubeconfig")
  skip_service_account_creation = true
}

resource "juju_application" "image" {
  model_uuid = juju_model.imported.uuid
  name       = "image"
  resources  = { image = "registry.example.test/db:1" }
  charm { name = "db-k8s" }
}

resource "juju_open_ports" "image" {
  model_uuid  = juju_model.imported.uuid
  application = juju_application.image.name
  ports       = "443,80/tcp"
}

# Each of the rest was made with create_override.tf and then imported. Its plan is empty only because of its private state.

resource "juju_model" "imported" {
  name   = "${local.model}-imported"
  config = { update-status-hook-interval = "10m" }
  cloud { name = local.kubernetes_cloud }
}

resource "juju_application" "imported" {
  model_uuid = juju_model.this.uuid
  name       = "imported"
  units      = 0
  config     = { title = "Shop", port = 80 }
  charm { name = "web" }
}

resource "juju_machine" "imported" {
  model_uuid        = juju_model.this.uuid
  base              = "ubuntu@22.04"
  wait_for_hostname = true
  depends_on        = [juju_application.db]
}

resource "juju_secret" "imported" {
  model_uuid = juju_model.this.uuid
  name       = "imported"
}

resource "juju_action" "imported" {
  model_uuid       = juju_model.this.uuid
  application_name = juju_application.db.name
  action_name      = "backup"
  args             = { copies = 1 }
  depends_on       = [juju_action.backup]
}
