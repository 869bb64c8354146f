backup:
  description: Returns its parameters.
  params:
    target: {type: string, description: A string}
    copies: {type: integer, description: An integer}
    ratio: {type: number, description: A number}
    compress: {type: boolean, description: A boolean}
    fail: {type: string, description: The message to fail with}
  additionalProperties: false
