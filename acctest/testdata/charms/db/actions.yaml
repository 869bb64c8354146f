backup:
  description: Returns its parameters.
  params:
    target: {type: string, description: A string}
    copies: {type: integer, description: An integer}
    ratio: {type: number, description: A number}
    compress: {type: boolean, description: A boolean}
    fail: {type: string, description: The message to fail with}
  additionalProperties: false
restore:
  description: Returns its parameters, one of which is required.
  params:
    source: {type: string, description: A string}
    key: {type: string, pattern: "^[0-9a-f]+$", description: A string that Juju checks}
    fail: {type: string, description: The message to fail with}
  required: [source]
  additionalProperties: false
