name: database-router-k8s
summary: A connection router for one client of the database
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  database: {interface: sql}
requires:
  backend: {interface: sql}
