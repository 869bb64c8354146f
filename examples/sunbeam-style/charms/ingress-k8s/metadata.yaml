name: ingress-k8s
summary: An HTTP ingress
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  ingress: {interface: ingress}
requires:
  certificates: {interface: tls-certificates}
