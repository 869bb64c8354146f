# The ID is CLOUD or CLOUD:REGION. Import records every default that is set. Until an apply has set a
# key, the provider leaves it as it is, even when the resource is destroyed.
terraform import juju_model_defaults.proxy maas:west
