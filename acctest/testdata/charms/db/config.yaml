options:
  name: {type: string, default: main, description: A string with a default}
  motd: {type: string, description: A string with no default}
  port: {type: int, default: 5432, description: An integer}
  ratio: {type: float, default: 0.5, description: A float}
  debug: {type: boolean, default: false, description: A boolean}
  password: {type: secret, description: The URI of a secret}
  legacy: {type: string, default: "", description: An option that track 16 drops}
