name: sidecar
summary: Needs Kubernetes.
description: Needs Kubernetes.
assumes: [k8s-api, juju >= 3.1]
