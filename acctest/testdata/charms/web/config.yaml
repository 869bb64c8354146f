options:
  title: {type: string, default: Welcome, description: A string}
  port: {type: int, default: 80, description: An integer}
  debug: {type: boolean, default: false, description: A boolean}
  token: {type: secret, description: The URI of a secret}
