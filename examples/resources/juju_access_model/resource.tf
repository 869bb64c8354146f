resource "juju_model" "shop" {
  name = "shop"
}

resource "juju_access_model" "writers" {
  model_uuid = juju_model.shop.uuid
  access     = "write"
  users      = ["deployer", "ops@external"]
}
