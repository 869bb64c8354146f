greet:
  description: Greets somebody, and returns the name.
  params:
    name: {type: string, description: Whom to greet}
  required: [name]
  additionalProperties: false
