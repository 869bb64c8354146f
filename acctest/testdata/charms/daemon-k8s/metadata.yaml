name: daemon-k8s
summary: A Kubernetes charm with one unit on each node, which cannot be scaled
description: A charm for tests. It runs no workload.
series: [kubernetes]
deployment:
  type: daemon
