# CLOUD, or CLOUD:REGION. Keys stay as they are, even at a destroy, until an apply has set them.
terraform import juju_model_defaults.proxy maas:west
