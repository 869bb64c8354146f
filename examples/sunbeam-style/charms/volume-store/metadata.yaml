name: volume-store
summary: A storage node
description: A stand-in with the endpoints and options of the real thing, and no workload.
provides:
  volumes: {interface: volumes}
requires:
  identity: {interface: identity}
  amqp: {interface: amqp}
storage:
  pool: {type: filesystem, location: /srv/pool}
