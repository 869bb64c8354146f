default-track: "14"
revisions:
  1:
    bases: [ubuntu@22.04, ubuntu@24.04]
  2:
    bases: [ubuntu@22.04, ubuntu@24.04]
    resources: {schema: 2}
  3:
    bases: [ubuntu@22.04, ubuntu@24.04]
    resources: {schema: 3}
    config:
      options:
        workers: {type: int, default: 2, description: An option that only this revision has}
  # Track 16 drops an option and an endpoint, and adds a store.
  4:
    bases: [ubuntu@22.04, ubuntu@24.04]
    resources: {schema: 3}
    config:
      options: {legacy: null}
    metadata:
      provides: {metrics: null}
      storage:
        archive: {type: filesystem, location: /srv/archive}
  5:
    bases: [ubuntu@24.04]
    resources: {schema: 3}
    config:
      options: {legacy: null}
    metadata:
      provides: {metrics: null}
      storage:
        archive: {type: filesystem, location: /srv/archive}
# 14/beta is closed, so it gives what 14/candidate holds.
releases:
  - {channel: 14/stable, revision: 1}
  - {channel: 14/candidate, revision: 2}
  - {channel: 14/edge, revision: 3}
  - {channel: 16/stable, revision: 4}
  - {channel: 16/edge, revision: 5}
