# The cloud's name.
terraform import juju_cloud.private private
