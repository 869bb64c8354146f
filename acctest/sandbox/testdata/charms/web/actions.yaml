greet:
  description: Echoes its parameters.
  params:
    name: {type: string}
    fail: {type: string}
