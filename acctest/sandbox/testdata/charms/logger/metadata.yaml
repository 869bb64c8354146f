name: logger
summary: A subordinate.
description: A subordinate.
subordinate: true
requires:
  host: {interface: juju-info, scope: container}
