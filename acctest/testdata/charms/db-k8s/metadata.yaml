name: db-k8s
summary: A Kubernetes charm with storage and an image
description: A charm for tests. It runs no workload.
containers:
  db:
    resource: image
    mounts:
      - {storage: data, location: /srv/data}
provides:
  db: {interface: sql}
  metrics: {interface: metrics}
peers:
  cluster: {interface: db-cluster}
storage:
  data: {type: filesystem}
resources:
  image: {type: oci-image, description: Any image}
