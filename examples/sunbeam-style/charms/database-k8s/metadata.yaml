name: database-k8s
summary: A replicated SQL database
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  database: {interface: sql}
peers:
  replicas: {interface: sql-replicas}
storage:
  data: {type: filesystem}
