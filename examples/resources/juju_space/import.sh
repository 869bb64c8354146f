# The ID is MODEL:SPACE. MODEL is the model's name or UUID.
terraform import juju_space.storage prod:storage
