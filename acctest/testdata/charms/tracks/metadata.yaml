name: tracks
summary: A charm whose default track is not latest, and changes an interface
description: A charm for tests. It runs no workload.
requires:
  db: {interface: sql}
