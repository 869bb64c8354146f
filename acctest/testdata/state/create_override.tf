# What the imported objects of main.tf have on the controller, and their configuration does not say.

resource "juju_model" "imported" {
  config = { update-status-hook-interval = "10m", automatically-retry-hooks = false }
}

resource "juju_application" "imported" {
  config = { title = "Shop", debug = true }
}

resource "juju_secret" "imported" {
  value = { token = "example" }
}

resource "juju_action" "imported" {
  args = { copies = 1, target = "tape" }
}
