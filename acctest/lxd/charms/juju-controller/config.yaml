options:
  is-juju: {type: boolean, default: false, description: Set by bootstrap.}
  controller-url: {type: string, default: "", description: Set by bootstrap.}
  identity-provider-url: {type: string, default: "", description: Set by bootstrap.}
