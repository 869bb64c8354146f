name: api-k8s
summary: Any other API of the cloud
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
requires:
  database: {interface: sql}
  ingress: {interface: ingress}
  certificates: {interface: tls-certificates}
  identity: {interface: identity}
  amqp: {interface: amqp}
  sdn: {interface: sdn}
  volumes: {interface: volumes}
