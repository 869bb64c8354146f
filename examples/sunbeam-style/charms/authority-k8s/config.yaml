options:
  common-name: {type: string, default: example.test, description: The name in the root certificate}
