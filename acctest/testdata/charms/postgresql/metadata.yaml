name: postgresql
summary: A stand-in for the charm of the README's example
description: A charm for tests. It runs no workload.
provides:
  database: {interface: postgresql_client}
storage:
  pgdata: {type: filesystem}
