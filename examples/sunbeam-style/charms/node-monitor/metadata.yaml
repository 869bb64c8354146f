name: node-monitor
summary: A monitoring agent for any machine
description: A stand-in with the endpoints and options of the real thing, and no workload.
subordinate: true
requires:
  host: {interface: juju-info, scope: container}
