resource "juju_model" "development" {
  name        = "development"
  constraints = "mem=4G"

  cloud {
    name = "localhost"
  }

  config = {
    update-status-hook-interval = "1m"
  }
}
