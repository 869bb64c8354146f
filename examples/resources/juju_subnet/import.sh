# The model's UUID or name, and the subnet's CIDR.
terraform import juju_subnet.storage prod:198.51.100.0/24
