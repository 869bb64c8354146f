resource "juju_model" "development" {
  name = "development"
}

resource "juju_machine" "host" {
  model_uuid  = juju_model.development.uuid
  name        = "host"
  base        = "ubuntu@24.04"
  constraints = "cores=4 mem=8G"
}

resource "juju_machine" "container" {
  model_uuid = juju_model.development.uuid
  name       = "container"
  placement  = "lxd:${juju_machine.host.machine_id}"
}

# An existing computer, which is added over SSH.
resource "juju_machine" "manual" {
  model_uuid       = juju_model.development.uuid
  name             = "manual"
  ssh_address      = "ubuntu@server.example.com"
  private_key_file = "~/.ssh/id_ed25519"
  public_key_file  = "~/.ssh/id_ed25519.pub"
}
