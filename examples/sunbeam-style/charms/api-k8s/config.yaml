options:
  region: {type: string, default: default, description: The region that the API serves}
  debug: {type: boolean, default: false, description: Whether to log in detail}
