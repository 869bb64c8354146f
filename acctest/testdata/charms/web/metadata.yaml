name: web
summary: A machine charm with no storage
description: A charm for tests. It runs no workload.
provides:
  website: {interface: http}
requires:
  db: {interface: sql}
extra-bindings:
  admin:
