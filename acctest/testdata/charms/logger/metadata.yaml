name: logger
summary: A subordinate for any machine charm
description: A charm for tests. It runs no workload.
subordinate: true
requires:
  host: {interface: juju-info, scope: container}
  metrics: {interface: metrics}
