name: per-base
summary: A machine charm with one revision for each base
description: A charm for tests. It runs no workload.
storage:
  disk: {type: block, minimum-size: 2G, multiple: {range: 0-2}}
