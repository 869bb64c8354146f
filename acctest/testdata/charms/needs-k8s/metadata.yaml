name: needs-k8s
summary: A charm without containers that assumes Kubernetes
description: A charm for tests. It runs no workload.
assumes: [k8s-api]
