name: hypervisor
summary: A compute node
description: A stand-in with the endpoints and options of the real thing, and no workload.
requires:
  identity: {interface: identity}
  amqp: {interface: amqp}
  certificates: {interface: tls-certificates}
  sdn: {interface: sdn}
  volumes: {interface: volumes}
extra-bindings:
  migration:
