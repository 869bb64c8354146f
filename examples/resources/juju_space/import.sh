# The model's UUID or name, and the space's name.
terraform import juju_space.storage prod:storage
