name: web-k8s
summary: A Kubernetes charm with no storage
description: A charm for tests. It runs no workload.
containers:
  web: {resource: image}
provides:
  website: {interface: http}
requires:
  db: {interface: sql}
resources:
  image: {type: oci-image, description: Any image}
