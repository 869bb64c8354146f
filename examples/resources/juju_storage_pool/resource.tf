resource "juju_model" "development" {
  name = "development"
}

resource "juju_storage_pool" "fast" {
  model_uuid       = juju_model.development.uuid
  name             = "fast"
  storage_provider = "lxd"

  attributes = {
    driver   = "zfs"
    lxd-pool = "nvme"
  }
}
