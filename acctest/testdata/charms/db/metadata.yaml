name: db
summary: A machine charm with storage, every type of option, a resource and actions
description: A charm for tests. It runs no workload.
provides:
  db: {interface: sql}
  metrics: {interface: metrics}
peers:
  cluster: {interface: db-cluster}
storage:
  data: {type: filesystem, location: /srv/data}
  backups:
    type: filesystem
    location: /srv/backups
    multiple: {range: 0-2}
resources:
  schema: {type: file, filename: schema.sql, description: Any file}
