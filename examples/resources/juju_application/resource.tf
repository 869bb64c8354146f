resource "juju_model" "development" {
  name = "development"
}

resource "juju_application" "database" {
  model_uuid  = juju_model.development.uuid
  name        = "database"
  units       = 3
  constraints = "cores=2 mem=8G"

  charm {
    name    = "postgresql"
    channel = "14/stable"
  }

  config = {
    profile = "production"
  }

  storage_directives = {
    pgdata = "20G"
  }

  expose {
    cidrs = "192.0.2.0/24"
  }
}
