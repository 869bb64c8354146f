name: identity-k8s
summary: The identity API
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  identity: {interface: identity}
requires:
  database: {interface: sql}
  ingress: {interface: ingress}
  certificates: {interface: tls-certificates}
