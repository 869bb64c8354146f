options:
  level: {type: string, default: info, description: A string}
