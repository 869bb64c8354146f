name: authority-k8s
summary: A certificate authority
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  certificates: {interface: tls-certificates}
