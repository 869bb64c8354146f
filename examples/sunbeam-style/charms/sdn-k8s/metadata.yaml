name: sdn-k8s
summary: A software-defined network's control plane
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  sdn: {interface: sdn}
requires:
  certificates: {interface: tls-certificates}
