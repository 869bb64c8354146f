options:
  max-connections: {type: int, default: 100, description: The most clients served at once}
  cache-ratio: {type: float, default: 0.5, description: The share of memory used as a cache}
