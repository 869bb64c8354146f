name: postgresql-k8s
summary: A stand-in for PostgreSQL
description: It has only the endpoint that the module needs.
provides:
  database:
    interface: postgresql_client
