options:
  cpu-overcommit: {type: float, default: 1.0, description: Virtual CPUs for each real one}
