# The ID is MODEL:CIDR. MODEL is the model's name or UUID.
terraform import juju_subnet.storage prod:198.51.100.0/24
