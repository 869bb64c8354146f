name: store
summary: A machine charm whose storage has no fixed location, so that its units can share a machine
description: A charm for tests. It runs no workload.
provides:
  db: {interface: sql}
peers:
  cluster: {interface: store-cluster}
storage:
  data: {type: filesystem}
