resource "juju_model_defaults" "proxy" {
  cloud  = "maas"
  region = "west"
  config = {
    juju-http-proxy = "http://proxy.example.com:3128"
    logging-config  = "<root>=INFO"
  }
}

resource "juju_model" "shop" {
  name = "shop"
  cloud {
    name   = juju_model_defaults.proxy.cloud
    region = juju_model_defaults.proxy.region
  }
}
